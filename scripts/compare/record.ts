import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { CLOSED_HOST } from "../closed-port.ts";
import type { Case } from "./case.ts";
import { ffmpeg } from "./ffmpeg.ts";
import { levelsOf, STEREO_FLOATS } from "./levels.ts";
import { MEDIA, makeMedia } from "./media.ts";
import { PLAN_CASES } from "./plans.ts";
import type { RecordedCase, RecordedFile, Recording } from "./recording.ts";
import { type Call, type Fields, type Server, startServer } from "./server.ts";
import { TIMELINE_CASES } from "./timelines.ts";

/** Fields that depend on the clock, or on what an earlier case left in the cache. */
const UNSTABLE = new Set([
  "job_id",
  "jobs",
  "cached",
  "frames_copied",
  "frames_cached",
  "frames_encoded",
  "frames_from_workers",
]);

/** Runs the cases whose names match, on one server with a new home. */
export async function record(launcher: string, filter: RegExp): Promise<Recording> {
  await makeMedia();
  const run = mkdtempSync(`${MEDIA}-run-`);
  const server = await startServer(launcher, join(run, "home"), MEDIA);
  const recording: Recording = {};
  try {
    for (const [name, steps] of Object.entries({ ...PLAN_CASES, ...TIMELINE_CASES })) {
      if (!filter.test(name)) continue;
      console.error(name);
      recording[name] = await recordCase(server, name.replaceAll(/\W+/g, "-"), steps, run);
    }
  } finally {
    await server.close();
    rmSync(run, { recursive: true });
  }
  return recording;
}

/** Each case has a project of its own, so that it does not depend on the cases before it. */
async function recordCase(server: Server, project: string, steps: Case, run: string): Promise<RecordedCase> {
  const folder = join(run, project);
  const { replies, files }: RecordedCase = { replies: {}, files: {} };
  const counts = new Map<string, number>();
  const call: Call = async (tool, input) => {
    const reply = await server.call(tool, input);
    const count = (counts.get(tool) ?? 0) + 1;
    counts.set(tool, count);
    replies[count === 1 ? tool : `${tool}#${count}`] = stablePart(reply, run);
    const path = reply.output_path;
    if (typeof path === "string") files[basename(path)] = await recordFile(path, run);
    return reply;
  };
  mkdirSync(folder);
  await server.call("open_project", { name: project });
  await steps({ call, prepare: server.call, output: (name) => join(folder, name) });
  return { replies, files };
}

function stablePart(reply: Fields, run: string): Fields {
  const text = JSON.stringify(reply, (key, value) => {
    if (UNSTABLE.has(key)) return undefined;
    return value?.type === "image" ? `image ${hash(value.data)}` : value;
  });
  return JSON.parse(
    withoutRun(text, run)
      .replaceAll(CLOSED_HOST, "HOST")
      .replaceAll(/job_[0-9a-f]{10}/g, "JOB"),
  );
}

async function recordFile(path: string, run: string): Promise<RecordedFile> {
  if (!/\.(mp4|mov|webm|gif)$/.test(path)) return { text: withoutRun(readFileSync(path, "utf8"), run) };
  const [listing, small] = [`${path}.frames`, `${path}.rgb`];
  const picture = ["-map 0:v -fps_mode passthrough -f framemd5", [listing]];
  const shrunk = [
    "-map 0:v -fps_mode passthrough -s 32x18 -sws_flags area -pix_fmt rgb24 -f rawvideo",
    [small],
  ];
  const sound = path.endsWith(".gif") ? [] : ["-map 0:a", STEREO_FLOATS, "-"];
  const samples = await ffmpeg(["-i", path], ...picture, ...shrunk, ...sound);
  const frames = readFileSync(listing, "utf8").match(/^0,.*/gm) ?? [];
  const pixels = readFileSync(small);
  const bytes = pixels.length / frames.length;
  const thumbnails = frames.map((_, frame) => pixels.toString("base64", frame * bytes, (frame + 1) * bytes));
  return { frames: frames.map(hash), thumbnails, sound: { hash: hash(samples), levels: levelsOf(samples) } };
}

function withoutRun(text: string, run: string): string {
  return text.replaceAll(basename(run), "RUN");
}

function hash(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex").slice(0, 10);
}
