// A thread of its own, since decoding a photo takes seconds, in which the server must still answer.
import { readFile } from "node:fs/promises";
import { parentPort, workerData } from "node:worker_threads";
import decode from "heic-decode";

const { width, height, data } = await decode({ buffer: await readFile(workerData) });
parentPort?.postMessage({ width, height, data });
