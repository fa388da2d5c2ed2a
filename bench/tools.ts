// Times the tools at a large size, and the memory of the server's whole process tree (Linux):
//   npx tsx bench/tools.ts [--minutes 120] [--cuts 1000] [--gigabytes 10]
// Each long case also runs at a tenth of its size, to show how it grows.
import { appendFileSync, linkSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sum } from "../src/core/numbers.ts";
import { shippedFile } from "../src/runtime/shipped.ts";
import {
  ffmpeg,
  median,
  type Server,
  timed,
  useFastSpeech,
  withFolder,
  withServer,
  X264,
} from "./harness.ts";

const { values } = parseArgs({
  options: {
    minutes: { type: "string", default: "120" },
    cuts: { type: "string", default: "1000" },
    gigabytes: { type: "string", default: "10" },
  },
});
const SAMPLE = shippedFile("fixtures/sample.mp4");

function report(title: string, seconds: number, megabytes?: number): void {
  console.log(
    `${title}: ${Math.round(seconds * 1000)} ms${megabytes ? `, ${Math.round(megabytes)} MB` : ""}`,
  );
}

/** Resident megabytes of a process and all below it. */
function treeMegabytes(pid: string): number {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1000;
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return own + sum(children.map(treeMegabytes));
  } catch {
    return 0;
  }
}

async function once(
  title: string,
  server: Server,
  tool: string,
  input: Record<string, unknown>,
): Promise<void> {
  let peak = 0;
  const watcher = setInterval(() => {
    peak = Math.max(peak, treeMegabytes(String(server.pid)));
  }, 100);
  const seconds = await timed(() => server.call(tool, input)).finally(() => clearInterval(watcher));
  report(title, seconds, peak);
}

/** How long a job that has run for three seconds takes to stop. */
async function cancelling(tool: string, input: Record<string, unknown>): Promise<void> {
  await withServer(async (server) => {
    const { job_id } = await server.ask<{ job_id?: string }>(tool, { ...input, wait_seconds: 3 });
    if (job_id) report(`cancel_job, ${tool}`, await timed(() => server.ask("cancel_job", { job_id })));
  });
}

/** The median of five calls, after one that is not counted. */
async function warm(
  title: string,
  server: Server,
  tool: string,
  input: Record<string, unknown> = {},
): Promise<void> {
  await server.call(tool, input);
  report(title, await median(5, () => timed(() => server.call(tool, input))));
}

const cutsOf = (source: string, count: number, seconds: number): object[] =>
  Array.from({ length: count }, (_, index) => ({
    source,
    start: (index * 7.3) % (seconds - 1),
    duration: 0.5,
  }));

async function longSource(folder: string, minutes: number, isLargest: boolean): Promise<void> {
  const source = join(folder, `${minutes}.mp4`);
  await ffmpeg("-stream_loop -1 -i", [SAMPLE], `-t ${minutes * 60} -c copy`, [source]);
  const cuts = Number(values.cuts) / (isLargest ? 1 : 10);
  const plan = { segments: cutsOf(source, cuts, minutes * 60) };
  await withServer(async (server) => {
    await once(`analyze_video, ${minutes} min`, server, "analyze_video", { path: source });
    await warm(`build_catalog, ${minutes} min`, server, "build_catalog");
    await warm(`get_transcript, ${minutes} min`, server, "get_transcript", { source });
    const saved = join(folder, `${minutes}.json`);
    const scene_ids = Array.from({ length: 12 }, (_, index) => `${minutes}#${index}`);
    const others = {
      scene_keyframes: { scene_ids },
      scene_transcripts: { scene_ids },
      correct_transcript: { source, corrections: [{ from: 0, text: "Each" }] },
      export_analysis: { source, output_path: saved },
      import_analysis: { path: saved },
      organize_assets: { import: [source] },
      inspect_media: { path: source },
    };
    for (const [tool, input] of Object.entries(others))
      await warm(`${tool}, ${minutes} min`, server, tool, input);
    // Under five names it is five sources to search, though its analysis is shared.
    for (const copy of "abcd") {
      linkSync(source, join(folder, `${minutes}${copy}.mp4`));
      await server.call("analyze_video", { path: join(folder, `${minutes}${copy}.mp4`) });
    }
    await once(`search_footage, indexing ${5 * minutes} min`, server, "search_footage", {
      query: "cinema",
      kind: "said",
    });
    await warm(`search_footage, ${5 * minutes} min`, server, "search_footage", {
      query: "the best moments",
      kind: "said",
    });
    await warm(`validate_edit, ${cuts} segments`, server, "validate_edit", { plan });
  });
  await withServer((server) =>
    once(`run_edit, ${cuts} cuts`, server, "run_edit", {
      plan,
      output_path: join(folder, `cut-${cuts}.mp4`),
    }),
  );
  if (!isLargest) return;
  await cancelling("get_transcript", { source });
  await cancelling("run_edit", { plan, output_path: join(folder, "cancelled.mp4") });
}

/** A small video followed by an MP4 box of empty space, which takes no room on the disk. */
async function hugeFile(folder: string): Promise<void> {
  const path = join(folder, "huge.mp4");
  await ffmpeg("-i", [SAMPLE], "-c copy", [path]);
  const bytes = Number(values.gigabytes) * 1e9;
  const header = Buffer.from("\0\0\0\x01free\0\0\0\0\0\0\0\0", "latin1");
  header.writeBigUInt64BE(BigInt(bytes - statSync(path).size), 8);
  appendFileSync(path, header);
  truncateSync(path, bytes);
  await withServer((server) =>
    warm(`analyze_video, a cached ${values.gigabytes} GB file`, server, "analyze_video", { path }),
  );
}

async function usualSizes(folder: string): Promise<void> {
  const [source = "", hundred = ""] = ["1080p.mp4", "hundred.mp4"].map((name) => join(folder, name));
  await ffmpeg("-i", [SAMPLE], `-vf scale=1920:1080,noise=alls=6:allf=t ${X264} -g 30`, [source]);
  await ffmpeg("-stream_loop 33 -i", [SAMPLE], "-c copy", [hundred]);
  report("starting the server", await median(5, timeStart));
  await withServer(async (server) => {
    await once("preview_edit, ten 1080p segments", server, "preview_edit", {
      plan: { segments: cutsOf(source, 10, 12) },
    });
    await server.call("analyze_video", { path: hundred, profile: "editing" });
    await warm("build_catalog, 102 scenes", server, "build_catalog");
    await warm("describe_plan", server, "describe_plan");
    await server.call("perform_edit", {
      operations: [{ type: "load_plan", plan: { segments: cutsOf(source, 1000, 12) } }],
    });
    await warm("perform_edit, 1,000 clips", server, "perform_edit", {
      operations: [{ type: "add_effect", clip_id: "clip_500", effect: "fade_in", params: { duration: 0.1 } }],
    });
    await warm("inspect_timeline, 1,000 clips", server, "inspect_timeline");
    const others = {
      inspect_frame: { time: 321 },
      repair_edit: { plan: { segments: cutsOf(source, 1000, 12) } },
      propose_edit: { operations: [{ type: "delete", clip_id: "clip_500", ripple: true }] },
      add_caption: { text: "A title", start_time: 3, duration: 2 },
      inspect_project: {},
      open_project: { name: "default" },
    };
    for (const [tool, input] of Object.entries(others))
      await warm(`${tool}, 1,000 clips`, server, tool, input);
    const exported = await timed(async () => {
      const { job_id } = await server.call<{ job_id: string }>("prepare_export", {
        output_path: join(folder, "cut.fcpxml"),
      });
      await server.call("inspect_job_status", { job_id });
      for (const tool of ["inspect_export_progress", "cancel_job"]) await server.call(tool, { job_id });
    });
    report("prepare_export to FCPXML, with each job tool, 1,000 clips", exported);
  });
}

async function timeStart(): Promise<number> {
  const began = performance.now();
  return withServer(async () => (performance.now() - began) / 1000);
}

useFastSpeech();
await withFolder(async (folder) => {
  await usualSizes(folder);
  await hugeFile(folder);
  await longSource(folder, Number(values.minutes) / 10, false);
  await longSource(folder, Number(values.minutes), true);
});
