import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { execa } from "execa";
import { afterAll } from "vitest";
import { LAUNCHER } from "./client.ts";
import { scratchFolder } from "./folders.ts";
import { testEnvironment } from "./runtime.ts";

const stops = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

/** Like `connect`, over HTTP. The server is confined, so by default `cwd` is its project. */
export async function connectHttp({ env = {}, args = [], cwd = scratchFolder(), project = cwd } = {}) {
  const environment = testEnvironment(env);
  const named = project && !args.includes("--project") ? ["--project", project] : [];
  const server = execa(process.execPath, [LAUNCHER, ...named, ...args, "serve", "--http", "--port", "0"], {
    env: environment,
    cwd,
    stderr: "inherit",
    reject: false,
  });
  const client = new Client({ name: "tests", version: "1" });
  stops.push(() => client.close().then(() => server.kill() && server));
  const { url, headers } = await configurationFrom(server.stdout);
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));

  const raw = (name, input, options) =>
    client.callTool({ name, arguments: input ?? {} }, undefined, { timeout: 600_000, ...options });
  const call = (...request) => raw(...request).then(({ content }) => JSON.parse(content[0].text));
  const render = (plan, output_path = `${crypto.randomUUID()}.mp4`) =>
    call("run_edit", { plan, output_path }).then((result) =>
      result.output_path ? result : Promise.reject(new Error(JSON.stringify(result.errors))),
    );
  return { client, raw, call, render, cwd, home: environment.REELWRIGHT_HOME, pid: server.pid, url, headers };
}

/** What the server tells people to put in their client. */
async function configurationFrom(stdout) {
  for await (const line of createInterface({ input: stdout })) {
    if (line.includes("mcpServers")) return JSON.parse(line).mcpServers.reelwright;
  }
  throw new Error("The server ended without printing a configuration.");
}
