// What the benchmarks share: a scratch folder, a clock, our server behind a real client, and videopython.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execa } from "execa";
import { CLOSED_HOST } from "../scripts/closed-port.ts";
import { quantile, roundTo } from "../src/core/numbers.ts";
import { messageOf, type Problem } from "../src/core/problem.ts";
import type { Interval } from "../src/core/time.ts";
import { runFfmpeg, runLines } from "../src/media/run.ts";
import { h264 } from "../src/render/codecs/h264.ts";
import { readSettings } from "../src/runtime/settings.ts";
import { shippedFile } from "../src/runtime/shipped.ts";

export interface Server {
  /** The reply as it comes. */
  ask<Reply>(name: string, input?: Record<string, unknown>): Promise<Reply>;
  /** Throws if the call was refused or is not finished. */
  call<Reply>(name: string, input?: Record<string, unknown>): Promise<Reply>;
  ping(): Promise<unknown>;
  pid: number;
}

export interface PeerJob {
  plan: object;
  output_path: string;
  words?: unknown[];
  /** Default: its own. */
  encoder?: { preset: string; crf: number };
}

const PATIENCE_SECONDS = 20_000;

/** Our standard quality, for FFmpeg's command line. */
export const X264 = [...h264.encoding({ container: "mp4", quality: "standard" }).video(), "-c:a aac"].join(
  " ",
);

/** For a benchmark that is not about speech, hours of which would take the default model too long. */
export function useFastSpeech(): void {
  process.env.REELWRIGHT_WHISPER_MODEL ||= "fast";
}

export async function withFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "reelwright-bench-"));
  return use(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

/** A string is split at spaces; an array is kept as it is. */
export async function ffmpeg(...parts: (string | string[])[]): Promise<void> {
  const args = parts.flatMap((part) => (typeof part === "string" ? part.split(/\s+/) : part));
  await runFfmpeg(args, { signal: new AbortController().signal });
}

/** Wall-clock seconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

export async function median(runs: number, measure: () => Promise<number>): Promise<number> {
  const seconds: number[] = [];
  while (seconds.length < runs) seconds.push(await measure());
  return quantile(seconds, 0.5);
}

/** A server with an empty cache, unless `home` names one from before. */
export async function withServer<T>(use: (server: Server) => Promise<T>, home?: string): Promise<T> {
  if (!home) return withFolder((folder) => withServer(use, folder));
  const env = {
    ...process.env,
    REELWRIGHT_HOME: home,
    REELWRIGHT_MODELS: readSettings().modelsFolder,
    REELWRIGHT_WAIT_SECONDS: String(PATIENCE_SECONDS),
    // The developer's own Ollama would have its captions timed too.
    OLLAMA_HOST: CLOSED_HOST,
  };
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [shippedFile("bin/reelwright.js")],
    env,
  });
  await client.connect(transport);
  const ask: Server["ask"] = async (name, input = {}) => {
    const { content } = await client.callTool({ name, arguments: input }, undefined, {
      timeout: PATIENCE_SECONDS * 1000,
    });
    return JSON.parse(Array.isArray(content) ? content[0].text : "");
  };
  const call = async <Reply>(name: string, input?: Record<string, unknown>): Promise<Reply> => {
    const reply = await ask<Reply & { errors?: Problem[] }>(name, input);
    if (reply.errors?.[0]) throw new Error(reply.errors[0].message);
    return reply;
  };
  return use({ ask, call, ping: () => client.ping(), pid: transport.pid ?? 0 }).finally(() => client.close());
}

/** The seconds that videopython takes to render a plan, without those of its imports. */
export async function videopython(python: string, { words = [], encoder, ...job }: PeerJob): Promise<number> {
  const input = JSON.stringify({ ...job, words, encoder: encoder ?? {} });
  const script = join(import.meta.dirname, "videopython-peer.py");
  const { stdout, stderr, failed } = await execa(python, [script], { input, lines: true, reject: false });
  if (failed) throw new Error(stderr.at(-1));
  return Number(stdout.at(-1));
}

/** The seconds that smartcut takes to keep some parts of a file, without those of its imports. */
export async function smartcut(
  python: string,
  job: { source: string; output: string; cuts: Interval[] },
): Promise<number> {
  const script = join(import.meta.dirname, "smartcut-peer.py");
  const { stdout } = await execa(python, [script], { input: JSON.stringify(job), lines: true });
  return Number(stdout.at(-1));
}

/** In dB, between two files' frames in their order. `filters` are for each file. */
export async function psnr(
  paths: [string, string],
  filters: [string, string] = ["null", "null"],
): Promise<number> {
  const streams = filters.map((chain, index) => `[${index}:v]${chain},settb=1/30,setpts=N[v${index}];`);
  const graph = `${streams.join("")}[v0][v1]psnr=shortest=1`;
  const args = [
    "-v",
    "info",
    ...paths.flatMap((path) => ["-i", path]),
    "-filter_complex",
    graph,
    "-an",
    "-f",
    "null",
    "-",
  ];
  const log = await runLines("ffmpeg", args, { signal: new AbortController().signal }, () => {});
  return Number(/average:(\S+)/.exec(log)?.[1]);
}

/** Says why a figure is missing. */
export function skip(what: string): (error: unknown) => undefined {
  return (error) => void console.warn(`${what}: ${messageOf(error)}`);
}

export function rounded(figures: Record<string, number | undefined>): Record<string, number | null> {
  return Object.fromEntries(
    Object.entries(figures).map(([title, figure]) => [
      title,
      figure === undefined ? null : roundTo(figure, 2),
    ]),
  );
}
