// Shows how the cost of a call grows with its size, and how long a ping waits during it:
//   npx tsx bench/scale.ts [NAME_PATTERN]
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { shippedFile } from "../src/runtime/shipped.ts";
import { ffmpeg, type Server, timed, useFastSpeech, withFolder, withServer } from "./harness.ts";

type Fields = Record<string, unknown>;

interface Job {
  sizes: [small: number, large: number];
  /** Prepares what is not timed, and gives the call that is. */
  call(count: number, server: Server, folder: string): Promise<[tool: string, input: Fields]>;
}

const SAMPLE = shippedFile("fixtures/sample.mp4");
const SMALL = { width: 320, height: 180 };

const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, at) => make(at));
const clipId = (index: number): string => `clip_${String(index + 1).padStart(3, "0")}`;
const cuts = (count: number): Fields[] =>
  times(count, (index) => ({ source: SAMPLE, start: (index * 7.3) % 10, duration: 1 }));
const rendering = (plan: Fields, folder: string): [string, Fields] => [
  "run_edit",
  { plan: { ...plan, output: SMALL }, output_path: join(folder, "out.mp4") },
];

/** A batch of commands on a timeline of as many clips, and one more. */
function batch(command: (index: number) => Fields, sizes: Job["sizes"] = [300, 3000]): Job {
  return {
    sizes,
    async call(count, server) {
      await server.call("perform_edit", {
        operations: [{ type: "load_plan", plan: { segments: cuts(count + 1) } }],
      });
      return ["perform_edit", { operations: times(count, command) }];
    },
  };
}

const JOBS: Record<string, Job> = {
  "add_transition commands": batch((index) => ({
    type: "add_transition",
    clip_id: clipId(index + 1),
    duration: 0.2,
  })),
  "trim commands, with ripple": batch((index) => ({
    type: "trim",
    clip_id: clipId(index),
    trim_end: 0.2,
    ripple: true,
  })),
  "delete commands, with ripple": batch((index) => ({
    type: "delete",
    clip_id: clipId(index),
    ripple: true,
  })),
  "add_effect commands": batch((index) => ({
    type: "add_effect",
    clip_id: clipId(index),
    effect: "vignette",
  })),
  "segments to validate": {
    sizes: [500, 5000],
    call: async (count) => ["validate_edit", { plan: { segments: cuts(count) } }],
  },
  "segments to repair": {
    sizes: [500, 5000],
    call: async (count) => ["repair_edit", { plan: { segments: cuts(count) } }],
  },
  "segments of 30 words to subtitle": {
    sizes: [130, 1300],
    async call(count, server) {
      await server.call("analyze_video", { path: SAMPLE, profile: "editing" });
      const segments = times(count, () => ({ source: SAMPLE }));
      return ["validate_edit", { plan: { segments, post_operations: [{ op: "add_subtitles" }] } }];
    },
  },
  "minutes to analyse": {
    sizes: [2, 20],
    async call(count, _, folder) {
      const path = join(folder, "long.mp4");
      await ffmpeg("-stream_loop -1 -i", [SAMPLE], `-t ${count * 60} -c copy`, [path]);
      return ["analyze_video", { path }];
    },
  },
  "segments to render": {
    sizes: [30, 300],
    call: async (count, _, folder) => rendering({ segments: cuts(count) }, folder),
  },
  "sounds at once": {
    sizes: [6, 60],
    async call(count, _, folder) {
      const source = join(folder, "tone.wav");
      await ffmpeg("-f lavfi -i sine=d=80", [source]);
      const overlays = times(count, (start) => ({ source, start, duration: 12, at: 0, volume: 1 / count }));
      return rendering({ segments: [{ source: SAMPLE }], overlays }, folder);
    },
  },
  "overlapping effects": {
    sizes: [10, 100],
    async call(count, _, folder) {
      const window = (index: number): Fields => ({
        start: (5 * index) / count,
        stop: 5 + (5 * index) / count,
      });
      const post_operations = times(count, (index) => ({
        op: "color_adjust",
        brightness: 0.002,
        window: window(index),
      }));
      return rendering({ segments: [{ source: SAMPLE }], post_operations }, folder);
    },
  },
};

/** The seconds that a call takes, and the longest that a ping waits meanwhile. */
async function measure(job: Job, count: number): Promise<{ seconds: number; ping: number }> {
  return withFolder((folder) =>
    withServer(async (server) => {
      await server.call("validate_edit", { plan: { segments: cuts(1) } });
      const [tool, input] = await job.call(count, server, folder);
      let isDone = false;
      const call = timed(() => server.call(tool, input)).finally(() => {
        isDone = true;
      });
      let ping = 0;
      while (!isDone) ping = Math.max(ping, await setTimeout(10).then(() => timed(server.ping)));
      return { seconds: await call, ping };
    }),
  );
}

useFastSpeech();
const pattern = new RegExp(process.argv[2] ?? "");
const milliseconds = (seconds: number): string => `${Math.round(seconds * 1000)} ms`;
for (const [name, job] of Object.entries(JOBS).filter(([name]) => pattern.test(name))) {
  const [small, large] = [await measure(job, job.sizes[0]), await measure(job, job.sizes[1])];
  console.log(
    `${job.sizes.join(" and ")} ${name}: ${milliseconds(small.seconds)} and ${milliseconds(large.seconds)}.`,
    `A ping waited ${milliseconds(Math.max(small.ping, large.ping))}.`,
  );
}
