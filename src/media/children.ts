import { type ChildProcess, spawn } from "node:child_process";
import { Socket } from "node:net";
import { shippedFile } from "./shipped.ts";

let reaper: ChildProcess | undefined;

/** Makes sure that a child process ends when this one does, even if this one is killed outright. */
export function adopt(child: ChildProcess): void {
  if (child.pid === undefined) return;
  reaper ??= startReaper();
  reaper.stdin?.write(`${child.pid}\n`);
  child.once("exit", () => reaper?.stdin?.write(`-${child.pid}\n`));
}

function startReaper(): ChildProcess {
  const started = spawn(process.execPath, [shippedFile("dist/media/reaper.js")], {
    stdio: ["pipe", "ignore", "ignore"],
    // In its own group, so that a signal to ours leaves it to do its work.
    detached: true,
    windowsHide: true,
  });
  const forget = (): void => {
    if (reaper === started) reaper = undefined;
  };
  started.once("exit", forget).on("error", forget).unref();
  started.stdin.on("error", forget);
  if (started.stdin instanceof Socket) started.stdin.unref();
  return started;
}
