import { existsSync, readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { z } from "zod";
import { Failure, systemCode } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { adopt } from "../runtime/children.ts";
import type { Settings } from "../runtime/settings.ts";
import { shippedFile } from "../runtime/shipped.ts";
import { installOnce } from "./install.ts";

const PACKAGE = "onnxruntime-node";

/**
 * Where ONNX Runtime is, for a worker to pass to `openModel`. npm drops this optional dependency when
 * its install script cannot fetch CUDA files, which we never use; it is then installed here without it.
 */
export async function ensureOnnxRuntime(settings: Settings, task: Task): Promise<string> {
  const found = findOnnxRuntime(settings);
  if (found) return found;
  const folder = await installOnce(ownFolder(settings), task.signal, (draft) =>
    npmInstall(`${PACKAGE}@${pinnedVersion()}`, draft, task),
  );
  return join(folder, "node_modules", PACKAGE);
}

/** Where ONNX Runtime is, if it is installed. */
export function findOnnxRuntime(settings: Settings): string | undefined {
  try {
    return createRequire(import.meta.url).resolve(PACKAGE);
  } catch (error) {
    if (systemCode(error) !== "MODULE_NOT_FOUND") throw error;
  }
  const own = join(ownFolder(settings), "node_modules", PACKAGE);
  return existsSync(own) ? own : undefined;
}

function ownFolder({ toolsFolder }: Settings): string {
  return join(toolsFolder, `${PACKAGE}@${pinnedVersion()}`);
}

function pinnedVersion(): string {
  const manifest = z.object({ optionalDependencies: z.object({ [PACKAGE]: z.string() }) });
  const text = readFileSync(shippedFile("package.json"), "utf8");
  return manifest.parse(JSON.parse(text)).optionalDependencies[PACKAGE];
}

async function npmInstall(wanted: string, folder: string, task: Task): Promise<void> {
  task.report(0, "Installing ONNX Runtime");
  await mkdir(folder);
  const flags = [
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--no-global",
    "--loglevel=error",
  ];
  const { execa } = await import("execa");
  const npm = execa("npm", ["install", wanted, "--prefix", folder, ...flags], {
    cwd: folder,
    // Desktop clients start the server with a PATH that may lack Node's own folder.
    env: { PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) },
    stdin: "ignore",
    cancelSignal: task.signal,
    killSignal: "SIGKILL",
    reject: false,
  });
  adopt(npm);
  const { failed, stderr, shortMessage } = await npm;
  task.signal.throwIfAborted();
  if (!failed) return;
  throw new Failure(
    "runtime_unavailable",
    `npm could not install ${wanted}, which runs the models. Check the connection and call again, or run \`reelwright setup\` in a terminal.`,
    { detail: stderr || shortMessage },
  );
}
