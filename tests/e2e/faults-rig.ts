import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { findBinaries } from "../../src/media/binaries.ts";
import { scratchFolder } from "../support/folders.ts";
import { countFrom, frameNumbers, H264, numberedClip } from "../support/media.ts";

/** Waits for a check to pass, however slow the machine is. */
export function eventually(check) {
  return vi.waitFor(check, { timeout: 150_000, interval: 50 });
}

/** A process that has ended but that nobody has collected counts as gone. */
export function isRunning(pid) {
  try {
    return (
      process.kill(pid, 0) &&
      !(existsSync("/proc") && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8")))
    );
  } catch {
    return false;
  }
}

/** Shell patterns for the runs of FFmpeg that make each step. */
export const STEPS = { shots: "*skip_loop_filter*", keyframe: "*rgb24*", span: "*libx264*", join: "*.part*" };

/** The real FFmpeg behind a gate, so that a fault can be made to strike at a chosen step. */
export async function gatedFfmpeg() {
  const folder = scratchFolder();
  const [gate, held, log] = ["gate", "held", "log"].map((name) => join(folder, name));
  const binaries = await findBinaries();
  for (const name of ["ffmpeg", "ffprobe"]) {
    const script = `#!/bin/sh
      echo "${name} $*" >> '${log}'
      case "$*" in $(cat '${gate}' 2>/dev/null))
        echo $$ >> '${held}'
        while [ -e '${gate}' ]; do sleep 0.05; done
      esac
      exec '${binaries[name]}' "$@"`;
    writeFileSync(join(folder, name), script, { mode: 0o755 });
  }
  return {
    env: { REELWRIGHT_FFMPEG: join(folder, "ffmpeg") },
    close: (pattern) => writeFileSync(gate, pattern),
    open: () => rmSync(gate),
    /** The id of the first process to wait at the gate. */
    held: () => eventually(() => Number(/^\d+/.exec(readFileSync(held, "utf8"))[0])),
    runs: () => readFileSync(log, "utf8").trim().split("\n"),
  };
}

/** Without sound, so that analysis needs no speech model. */
export function quietClip(options = {}) {
  return numberedClip({ seconds: 2, size: "128x64", sound: null, encode: H264, ...options });
}

/** Starts and ends off the keyframes, so that it is encoded. */
export function planFor(source, start = 0.1) {
  return { segments: [{ source, start, duration: 1 }] };
}

export async function expectFrames(path, first = 3) {
  expect(await frameNumbers(path)).toEqual(countFrom(first, 30));
}
