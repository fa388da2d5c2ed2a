// A program of its own. It reads "PID" and "-PID" lines from the server, and when the pipe closes,
// which the system does however the server ends, it kills whatever is still listed.
import { createInterface } from "node:readline";

const living = new Set<number>();

for await (const line of createInterface({ input: process.stdin })) {
  const pid = Number(line);
  if (pid > 0) living.add(pid);
  else living.delete(-pid);
}

for (const pid of living) {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
