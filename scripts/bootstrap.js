// Brings a fresh checkout to a working state with nothing but Node: packages, the build, and FFmpeg.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

process.chdir(join(import.meta.dirname, ".."));

function run(command) {
  console.log(`> ${command}`);
  // The runtime's install script only fetches CUDA files, which are never used.
  const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: "skip" };
  const { status } = spawnSync(command, { shell: true, stdio: "inherit", env });
  if (status !== 0) process.exit(status ?? 1);
}

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// Installing also builds, through the `prepare` script.
run(
  changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")
    ? "npm ci --no-audit --no-fund --no-update-notifier"
    : "npm run --silent --no-update-notifier build",
);
run("node bin/reelwright.js setup --ffmpeg-only");
