import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { execa } from "execa";
import { CLOSED_URL } from "../closed-port.ts";

export const ROOT: string = resolve(import.meta.dirname, "../..");
export const MODELS: string =
  process.env.REELWRIGHT_MODELS ?? resolve(ROOT, "node_modules/.cache/reelwright-models");

export type Fields = Record<string, unknown>;
export type Call = (tool: string, input?: Fields) => Promise<Fields>;

export interface Server {
  /** The reply's JSON. Any images and notes are in its `attachments`. */
  call: Call;
  close(): Promise<void>;
}

/** No service of the developer's can change a result. */
function environment(home: string): Record<string, string> {
  return {
    ...process.env,
    REELWRIGHT_MODELS: MODELS,
    REELWRIGHT_HOME: home,
    REELWRIGHT_WHISPER_MODEL: "tiny",
    REELWRIGHT_WAIT_SECONDS: "590",
    REELWRIGHT_GITHUB_MIRROR: CLOSED_URL,
    REELWRIGHT_MODELSCOPE_MIRROR: CLOSED_URL,
    OLLAMA_HOST: CLOSED_URL,
    COMFYUI_URL: CLOSED_URL,
  };
}

/** Runs a command of any build of Reelwright, which must succeed, and gives its JSON. */
export async function runCommand(launcher: string, home: string, args: string[]): Promise<Fields> {
  const { stdout } = await execa(process.execPath, [launcher, ...args, "--json"], { env: environment(home) });
  return JSON.parse(stdout);
}

/** Starts any build of Reelwright, and talks to it as an MCP client. */
export async function startServer(launcher: string, home: string, cwd: string): Promise<Server> {
  const env = environment(home);
  const client = new Client({ name: "compare", version: "1" });
  const args = [resolve(launcher)];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd }));
  return {
    async call(name, input = {}) {
      const reply = await client.callTool({ name, arguments: input }, undefined, { timeout: 600_000 });
      const [first, ...attachments] = (reply as CallToolResult).content;
      if (first?.type !== "text") throw new Error(`The reply of ${name} does not start with text.`);
      return { ...JSON.parse(first.text), ...(attachments.length > 0 && { attachments }) };
    },
    close: () => client.close(),
  };
}

/** Exports, and gives the last reply: the finished job, or the refusal. */
export async function exportFile(call: Call, request: Fields): Promise<Fields> {
  const queued = await call("prepare_export", request);
  if (!queued.job_id) return queued;
  return call("inspect_export_progress", { job_id: queued.job_id, wait_seconds: 590 });
}
