import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { openSource } from "../src/analysis/open-source.ts";
import { findShots } from "../src/analysis/shots/index.ts";
import { nearestEven } from "../src/core/geometry.ts";
import { roundTo, sum } from "../src/core/numbers.ts";
import { unwatched } from "../src/core/task.ts";
import { Runtime } from "../src/runtime/runtime.ts";
import { readSettings } from "../src/runtime/settings.ts";
import { withFolder } from "./harness.ts";
import { hardClips, jumpCutClips, plainClips, wipedClips } from "./reel-clips.ts";
import { makeReel } from "./reels.ts";
import { f1, labelsOf, type Tally, type Truth, tally, videosIn } from "./shots-truth.ts";

interface Detection {
  boundaries: number[];
  seconds: number;
}

type Detector = (path: string) => Promise<Detection>;

const PEERS = join(import.meta.dirname, "shots-peers.py");

/** From an empty cache, so hashing and probing the file count too. */
function ours(runtime: Runtime): Detector {
  return async (path) => {
    runtime.cache.clear();
    const began = performance.now();
    const shots = await findShots(runtime, await openSource(runtime, path, unwatched()), unwatched());
    return {
      boundaries: shots.slice(1).map(({ from }) => from),
      seconds: (performance.now() - began) / 1000,
    };
  };
}

/** The peers that are installed. Starting Python and loading their code does not count. */
async function peers(python: string): Promise<[string, Detector][]> {
  const ask = async <T>(...args: string[]): Promise<T> =>
    JSON.parse((await execa(python, [PEERS, ...args], { lines: true })).stdout.at(-1) ?? "");
  return (await ask<string[]>()).map((name) => [name, (path) => ask<Detection>(name, path)]);
}

async function measure(detect: Detector, files: readonly [string, Truth][]): Promise<object> {
  const tallies: Tally[] = [];
  const mistakes: string[] = [];
  let seconds = 0;
  for (const [path, truth] of files) {
    const detection = await detect(path);
    const counted = tally(truth, detection.boundaries);
    tallies.push(counted);
    mistakes.push(...counted.false.map((frame) => `${basename(path)}:${frame}`));
    seconds += detection.seconds;
  }
  const score = (found: "cutsFound" | "blendsFound", wanted: "cuts" | "blends"): string => {
    const [hits = 0, all = 0] = [found, wanted].map((count) => sum(tallies.map((each) => each[count])));
    return all === 0 ? "" : `${f1(hits, all, mistakes.length).toFixed(3)} (${hits}/${all})`;
  };
  return {
    seconds: roundTo(seconds, 2),
    "cut F1": score("cutsFound", "cuts"),
    "blend F1": score("blendsFound", "blends"),
    false: mistakes.length,
    "first false": mistakes[0] ?? "",
  };
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "3" },
    shots: { type: "string", default: "40" },
    height: { type: "string", default: "1080" },
    only: { type: "string", default: "" },
  },
});
const [footage, python] = positionals;
if (!footage || !python) throw new Error("Name a folder of footage and a Python that has scenedetect.");

/** `--only` is a regular expression for the kinds of reel, or "footage". */
const isChosen = (suite: string): boolean => new RegExp(values.only).test(suite);

await withFolder(async (home) => {
  const runtime = new Runtime(readSettings({ REELWRIGHT_HOME: home }));
  const videos = await videosIn(runtime, resolve(footage));
  const size = { width: nearestEven((Number(values.height) * 16) / 9), height: Number(values.height) };
  const suites: [string, [string, Truth][]][] = [];
  const [seed, shots] = [Number(values.seed), Number(values.shots)];
  for (const [kind, clips, gops] of [
    ["plain cuts", plainClips(videos, seed, 12), [30]],
    ["hard transitions", hardClips(videos, seed, shots), [30, 250]],
    ["wipes and pushes", wipedClips(videos, seed, shots), [30]],
    ["jump cuts", jumpCutClips(videos, seed, shots), [30]],
  ] as const) {
    if (!isChosen(kind) || clips.length === 0) continue;
    const outputs = gops.map((gop) => ({ gop, path: join(home, `${kind}-${gop}.mp4`) }));
    const truth = await makeReel(runtime, { clips, size, outputs });
    for (const { gop, path } of outputs)
      suites.push([`A reel of ${kind}, with a keyframe every ${gop} frames`, [[path, truth]]]);
  }
  if (isChosen("footage"))
    suites.push(["The footage itself", videos.map(({ path }) => [path, labelsOf(path)])]);
  const detectors: [string, Detector][] = [["Reelwright", ours(runtime)], ...(await peers(python))];
  for (const [title, files] of suites) {
    const rows: Record<string, object> = {};
    for (const [name, detect] of detectors) rows[name] = await measure(detect, files);
    console.log(title);
    console.table(rows);
  }
});
