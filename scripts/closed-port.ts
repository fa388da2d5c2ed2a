import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

// The near end of a connection holds a port on which nothing listens, and which no other program is given.
const server = createServer((socket) => socket.unref()).unref();
await once(server.listen(0, "127.0.0.1"), "listening");
const holder = connect((server.address() as AddressInfo).port, "127.0.0.1");
await once(holder, "connect");
holder.unref();

/** An address of this process's own that refuses every connection. It stands for a service that is not there. */
export const CLOSED_HOST: string = `127.0.0.1:${holder.localPort}`;
export const CLOSED_URL: string = `http://${CLOSED_HOST}`;
