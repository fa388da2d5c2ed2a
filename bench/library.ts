// Times the catalog and search on a library that has been analysed: 10,000 files of three minutes, 500 hours in all.
//   npx tsx bench/library.ts [--files COUNT] [--keep FOLDER]
// One small file is analysed for real. The others differ from it in their last bytes, and are given its results,
// with 36 shots, 36 sentences and 36 pictures each. The search of pictures needs the picture model.
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { type Sight, sightKey } from "../src/analysis/sight/index.ts";
import { type Look, lookOf } from "../src/analysis/sight/look.ts";
import { analyzeAll } from "../src/catalog/analyze-all.ts";
import { stagesFor } from "../src/catalog/stages/index.ts";
import { unitVector } from "../src/core/numbers.ts";
import type { Word } from "../src/core/speech.ts";
import { unwatched } from "../src/core/task.ts";
import { evenParts } from "../src/core/time.ts";
import { REGIONS, WIDTH } from "../src/models/sight/shapes.ts";
import { createContext, recipeOf } from "../src/project/context.ts";
import { Session } from "../src/project/session.ts";
import { box } from "../src/render/mp4.ts";
import { readSettings } from "../src/runtime/settings.ts";
import { shippedFile } from "../src/runtime/shipped.ts";
import { ffmpeg, rounded, type Server, timed, useFastSpeech, withFolder, withServer } from "./harness.ts";

const { values } = parseArgs({
  options: { files: { type: "string", default: "10000" }, keep: { type: "string" } },
});
const SECONDS = 180;
const SENTENCES = 36;
const WORDS_PER_SENTENCE = 12;
/** Files share this many transcripts, so that the model need not embed 360,000 sentences first. */
const TRANSCRIPTS = 20;

const vocabulary: string[] = JSON.parse(await readFile(shippedFile("fixtures/speech-hesitant.json"), "utf8"))
  .text.toLowerCase()
  .match(/[a-z]+/g);

function wordsOf(seed: number): Word[] {
  return Array.from({ length: SENTENCES * WORDS_PER_SENTENCE }, (_, index) => {
    const start = (index * SECONDS) / (SENTENCES * WORDS_PER_SENTENCE);
    const word = vocabulary[Math.floor(Math.abs(Math.sin(seed * 1000 + index)) * 1e6) % vocabulary.length];
    return { text: ` ${word}${(index + 1) % WORDS_PER_SENTENCE ? "" : "."}`, start, end: start + 0.3 };
  });
}

/** Seen from a direction of its own, as if by the picture model. */
function lookAt(frame: number): Look {
  const axes = Float32Array.from({ length: WIDTH }, (_, axis) => Math.sin(frame * 1000 + axis ** 2));
  const vector = unitVector(axes);
  return lookOf(frame, { vector, regions: Array(REGIONS).fill(vector), similarities: [] });
}

async function makeLibrary(folder: string): Promise<void> {
  const first = join(folder, "first.mp4");
  const inputs = `-f lavfi -i color=s=64x36:r=1:d=${SECONDS} -f lavfi -i anullsrc=r=8000:cl=mono:d=${SECONDS}`;
  await ffmpeg(inputs, "-c:v libx264 -c:a aac", [first]);
  const settings = readSettings({ ...process.env, REELWRIGHT_HOME: join(folder, "home") });
  const session = new Session({ settings: { ...settings, modelsFolder: readSettings().modelsFolder } });
  const { runtime, project } = session;
  await analyzeAll(session, [first], { profile: "editing" }, unwatched());
  const { media } = createContext(session, unwatched());
  const model = await media.open(first);
  const [shot] = project.shots.of(model);
  const shots = evenParts({ from: 0, to: model.frames }, SENTENCES).flatMap((range) =>
    shot ? { ...shot, ...range, keyframe: range.from } : [],
  );
  const sight: Sight = {
    views: shots.map(({ from, to }) => ({ from, to, frame: from })),
    looks: shots.map(({ from }) => lookAt(from)),
  };
  // Whatever is wanted of another file's content is what was found in the first's.
  const remember = runtime.cache.remember.bind(runtime.cache);
  runtime.cache.remember = (key, task, make) =>
    remember(key, task, key[0] === "probe" ? async () => model as never : make);
  project.database().pragma("synchronous = OFF");
  const bytes = await readFile(first);
  await mkdir(join(folder, "library"));
  for (let index = 0; index < Number(values.files); index++) {
    const path = join(folder, `library/clip-${index}.mp4`);
    await writeFile(path, [bytes, box("free", Buffer.from(`${index}`))]);
    const source = await media.sourceAt(path);
    project.shots.save(source.fingerprint, source.rate, shots);
    const words = wordsOf(index % TRANSCRIPTS);
    const { id } = project.transcripts.choose(source, recipeOf(runtime, {}), { language: "en", words });
    project.transcripts.changeSpeakers(id, (speakers) => ({ ...speakers, turns: [] }));
    for (const stage of stagesFor(source).filter(({ local }) => !local)) {
      const known = stage.keys(runtime, { source: model, shots: project.shots.of(model), hints: {} });
      for (const [at, key] of stage.keys(runtime, { source, shots, hints: {} }).entries())
        runtime.cache.set(key, runtime.cache.get(known[at] ?? []) ?? []);
    }
    runtime.cache.set(sightKey(source), sight);
  }
}

/** A call's seconds, and the longest that a ping waits during it. */
async function measure(server: Server, tool: string, input = {}): Promise<Record<string, number | null>> {
  let [isOver, ping] = [false, 0];
  const call = timed(() => server.call(tool, input)).finally(() => {
    isOver = true;
  });
  for (; !isOver; await setTimeout(10)) ping = Math.max(ping, await timed(() => server.ping()));
  return rounded({ seconds: await call, "longest ping": ping });
}

async function run(folder: string): Promise<void> {
  const [home, path] = [join(folder, "home"), join(folder, "library")];
  if (!existsSync(path)) await makeLibrary(folder);
  const rows: Record<string, unknown> = {};
  await withServer(async (server) => {
    rows["analyse again"] = await measure(server, "analyze_video", { path, profile: "editing" });
  }, home);
  await withServer(async (server) => {
    const query = { query: vocabulary.slice(3, 6).join(" "), kind: "said" };
    rows["catalog, in a new server"] = await measure(server, "build_catalog");
    const { next_cursor: cursor } = await server.call<{ next_cursor: string }>("build_catalog");
    rows["its second page"] = await measure(server, "build_catalog", { cursor });
    rows["its passages of speech"] = await measure(server, "build_catalog", { mode: "speech" });
    rows["first search of speech"] = await measure(server, "search_footage", query);
    rows["a later search"] = await measure(server, "search_footage", query);
    await server.call("correct_transcript", {
      source: "clip-0",
      corrections: [{ from: 0, to: 0, text: "Zebra" }],
    });
    rows["a search after a correction"] = await measure(server, "search_footage", query);
    const seen = { query: "a red bicycle", kind: "seen" };
    rows["first search of pictures"] = await measure(server, "search_footage", seen);
    rows["a later one"] = await measure(server, "search_footage", seen);
  }, home);
  console.table(rows);
}

useFastSpeech();
await (values.keep
  ? mkdir(values.keep, { recursive: true }).then(() => run(resolve(values.keep ?? "")))
  : withFolder(run));
