// Each operation's example on 1080p, beside a plain re-encode and videopython. Build first, then:
//   npx tsx bench/effects.ts VIDEO PYTHON [--seconds 10] [--runs 1] [--only shake,glitch]
// The video should show a face and have speech, or the operations that need them have nothing to do.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execa } from "execa";
import sharp from "sharp";
import { quantile, roundTo } from "../src/core/numbers.ts";
import { messageOf, type Problem } from "../src/core/problem.ts";
import { readSettings } from "../src/core/settings.ts";
import { runFfmpeg } from "../src/media/run.ts";
import { OPERATIONS } from "../src/operations/registry.ts";
import type { OperationSpec } from "../src/timeline/timeline.ts";

interface Reply {
  errors?: Problem[];
  words?: unknown[];
}

type Call = (name: string, input: Record<string, unknown>) => Promise<Reply>;

const LAUNCHER = join(import.meta.dirname, "../bin/reelwright.js");
const PEER = join(import.meta.dirname, "effects-peer.py");
const X264 = "-c:v libx264 -preset veryfast -crf 21 -c:a aac".split(" ");
/** Of the footage's size, which videopython requires of a full-frame image. */
const LOGO = '<svg width="1920" height="1080"><circle cx="960" cy="540" r="500" fill="crimson"/></svg>';
const PATIENCE_SECONDS = 3000;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "10" },
    runs: { type: "string", default: "1" },
    only: { type: "string" },
  },
});
const [video, python] = positionals;
if (!video || !python) throw new Error("Name a video and a Python that has videopython.");

const folder = await mkdtemp(join(tmpdir(), "reelwright-bench-"));
const [source, output_path] = [join(folder, "source.mp4"), join(folder, "out.mp4")];
const signal = new AbortController().signal;

function planOf(operation: OperationSpec): object {
  return { segments: [{ source, start: 0, end: Number(values.seconds), operations: [operation] }] };
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

async function median(measure: () => Promise<number>): Promise<number> {
  const seconds: number[] = [];
  while (seconds.length < Number(values.runs)) seconds.push(await measure());
  return quantile(seconds, 0.5);
}

/** A server with an empty cache, so that no span is left from an earlier run. */
async function withServer<T>(use: (call: Call) => Promise<T>): Promise<T> {
  const env = {
    ...process.env,
    REELWRIGHT_HOME: await mkdtemp(join(folder, "home-")),
    REELWRIGHT_MODELS: readSettings(process.env).modelsFolder,
    REELWRIGHT_WAIT_SECONDS: String(PATIENCE_SECONDS),
  };
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [LAUNCHER], env, cwd: folder }),
  );
  const call: Call = async (name, input) => {
    const { content } = await client.callTool({ name, arguments: input }, undefined, {
      timeout: PATIENCE_SECONDS * 1000,
    });
    const reply: Reply = JSON.parse(Array.isArray(content) ? content[0].text : "");
    if (reply.errors?.[0]) throw new Error(reply.errors[0].message);
    return reply;
  };
  return use(call).finally(() => client.close());
}

/** Checking a plan is timed apart, as it is what waits for speech, faces and objects to be found. */
function ours(plan: object): Promise<{ check: number; render: number }> {
  return withServer(async (call) => ({
    check: await timed(() => call("validate_edit", { plan })),
    render: await timed(() => call("run_edit", { plan, output_path, overwrite: true })),
  }));
}

async function peer(interpreter: string, plan: object, words: unknown[]): Promise<number> {
  const input = JSON.stringify({ plan, words, output_path });
  const { stdout, stderr, failed } = await execa(interpreter, [PEER], {
    input,
    cwd: folder,
    lines: true,
    reject: false,
  });
  if (failed) throw new Error(stderr.at(-1));
  return Number(stdout.at(-1));
}

/** Says why a figure is missing. */
function skip(what: string): (error: unknown) => undefined {
  return (error) => void console.warn(`${what}: ${messageOf(error)}`);
}

try {
  const to1080p = "scale=1920:1080:force_original_aspect_ratio=increase,crop=1920:1080,setsar=1,fps=30";
  const looped = ["-stream_loop", "-1", "-i", resolve(video), "-t", values.seconds];
  await runFfmpeg(
    [...looped, "-vf", to1080p, ...X264, "-g", "30", "-pix_fmt", "yuv420p", "-colorspace", "bt709", source],
    { signal },
  );
  await sharp(Buffer.from(LOGO)).toFile(join(folder, "logo.png"));
  const transcript = await withServer((call) => call("get_transcript", { source, words: true })).catch(
    skip("No transcript"),
  );
  const reencode = (): Promise<number> =>
    timed(() => runFfmpeg(["-i", source, ...X264, output_path], { signal }));
  const rows: Record<string, object> = {};
  for (const { name, example } of OPERATIONS.filter(
    ({ name }) => values.only?.split(",").includes(name) ?? true,
  )) {
    const plan = planOf(example);
    // Measured afresh beside each operation, so that a change in the machine's load affects both.
    const plain = await median(reencode);
    let check = Number.NaN;
    const render = await median(async () => {
      const seconds = await ours(plan);
      check = seconds.check;
      return seconds.render;
    }).catch(skip(name));
    const theirs = await median(() => peer(python, plan, transcript?.words ?? [])).catch(
      skip(`${name} in videopython`),
    );
    const figures = {
      "check s": check,
      "render s": render,
      "plain s": plain,
      "videopython s": theirs,
      "× plain": render && render / plain,
      "× videopython": render && theirs && render / theirs,
    };
    rows[name] = Object.fromEntries(
      Object.entries(figures).map(([title, figure]) => [title, figure ? roundTo(figure, 2) : null]),
    );
  }
  console.table(rows);
} finally {
  await rm(folder, { recursive: true, force: true });
}
