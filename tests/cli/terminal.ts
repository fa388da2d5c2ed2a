import { execa } from "execa";
import { LAUNCHER } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { testEnvironment } from "../support/runtime.ts";

/** A folder and a home in which to run commands, each as a new process. */
export function terminal(overrides = {}) {
  const cwd = scratchFolder();
  const env = testEnvironment(overrides);
  const run = (args, options = {}) =>
    execa(process.execPath, [LAUNCHER, ...args], { cwd, env, reject: false, ...options });
  const json = async (args, options) => JSON.parse((await run([...args, "--json"], options)).stdout);
  return { cwd, env, run, json };
}
