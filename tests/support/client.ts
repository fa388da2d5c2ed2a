import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll } from "vitest";
import { ROOT, scratchFolder } from "./folders.ts";
import { testEnvironment } from "./runtime.ts";

export const LAUNCHER = join(ROOT, "bin/reelwright.js");

const open = [];
afterAll(() => Promise.all(open.map((client) => client.close())));

/** Starts a server, with a home of its own unless `env` names one, and talks to it through the SDK's client. */
export async function connect({
  env = {},
  args = [],
  cwd = scratchFolder(),
  command = [process.execPath],
} = {}) {
  const environment = { ...process.env, ...testEnvironment(env) };
  const transport = new StdioClientTransport({
    command: command[0],
    args: [...command.slice(1), LAUNCHER, ...args],
    env: environment,
    cwd,
  });
  const client = new Client({ name: "tests", version: "1" });
  await client.connect(transport);
  open.push(client);

  /** The whole reply. */
  const raw = (name, input = {}, options = {}) =>
    client.callTool({ name, arguments: input }, undefined, { timeout: 600_000, ...options });
  /** The reply's JSON. */
  const call = async (name, input, options) => JSON.parse((await raw(name, input, options)).content[0].text);
  /** Renders a plan that must render. */
  const render = async (plan, output_path = join(scratchFolder(), "out.mp4")) => {
    const result = await call("run_edit", { plan, output_path });
    if (!result.output_path) throw new Error(JSON.stringify(result.errors));
    return result;
  };
  return { client, raw, call, render, cwd, home: environment.REELWRIGHT_HOME, pid: transport.pid };
}

export function codesOf({ errors }) {
  return errors.map((error) => error.code);
}
