import { Console } from "node:console";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { SessionOptions } from "../project/session.ts";
import { Session } from "../project/session.ts";
import { createServer } from "./server.ts";

/** Serves one client until it closes stdin. Exiting also ends every child process, through the reaper. */
export function serveOverStdio(options: SessionOptions): void {
  const session = new Session({ ...options, requireChoice: true });
  // Stdout is the protocol's alone, whatever a library may log.
  globalThis.console = new Console(process.stderr);
  process.stdin.once("close", () => process.exit(0));
  serveStdio(() => createServer(session), {
    onerror: (error) => process.stderr.write(`reelwright: ${error.message}\n`),
  });
}
