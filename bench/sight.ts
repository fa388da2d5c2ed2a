// Measures search by sight and view_footage, through an MCP client:
//   npx tsx bench/sight.ts FOOTAGE_FOLDER [--parts accuracy,indexing,query,view] [--minutes 10] [--hours 100] [--sets "held back"]
// For footage of your own, --queries names a file like sight-queries.json.
// The queries in sight-queries.json are model-labelled. They were written before any was run, and five places
// that had been overlooked were added afterwards.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { openSource } from "../src/analysis/open-source.ts";
import { type Sight, sightKey } from "../src/analysis/sight/index.ts";
import type { Matches } from "../src/catalog/search.ts";
import { unwatched } from "../src/core/task.ts";
import { evenParts } from "../src/core/time.ts";
import { mediaFilesIn } from "../src/project/media-files.ts";
import { Runtime } from "../src/runtime/runtime.ts";
import { readSettings } from "../src/runtime/settings.ts";
import {
  ffmpeg,
  median,
  rounded,
  type Server,
  timed,
  useFastSpeech,
  withFolder,
  withServer,
} from "./harness.ts";

/** A file that shows it, throughout or from one time to another. */
type Place = [file: string, start?: number, end?: number];

interface QuerySet {
  files: string[];
  present: Record<string, Place[]>;
  absent: string[];
}

type Figures = Record<string, number>;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    parts: { type: "string", default: "accuracy,indexing,query,view" },
    queries: { type: "string", default: join(import.meta.dirname, "sight-queries.json") },
    sets: { type: "string" },
    hours: { type: "string", default: "100" },
    minutes: { type: "string", default: "10" },
  },
});
const [footage] = positionals;
if (!footage) throw new Error("Name a folder of footage: npx tsx bench/sight.ts FOLDER");
const paths = new Map((await mediaFilesIn(footage)).map(({ path }) => [basename(path), path]));
const pathOf = (name: string): string => paths.get(name) ?? name;
const SETS: Record<string, QuerySet> = JSON.parse(readFileSync(values.queries, "utf8"));
const VIEWS_AN_HOUR = 720;

const analyse = (server: Server, path: string): Promise<unknown> =>
  server.call("analyze_video", { path, profile: "editing" });
const search = (server: Server, query: string): Promise<Matches> =>
  server.call("search_footage", { query, kind: "seen" });

/** A first match is right if its middle lies where the subject shows. */
async function accuracy(name: string): Promise<Figures> {
  const { files = [], present = {}, absent = [] } = SETS[name] ?? {};
  return withServer(async (server) => {
    for (const file of files) await analyse(server, pathOf(file));
    let [right, found] = [0, 0];
    for (const [query, places] of [
      ...Object.entries(present),
      ...absent.map((text) => [text, []] as const),
    ]) {
      const [first] = (await search(server, query)).matches;
      const isAt = ([file, start = 0, end = Infinity]: Place): boolean =>
        !!first &&
        basename(first.source) === file &&
        first.start + first.end >= 2 * start &&
        first.start + first.end <= 2 * end;
      if (first && places.length === 0) found++;
      if (places.some(isAt)) right++;
      else if (first || places.length > 0)
        console.log(
          `${query}: ${first ? `${basename(first.source)} ${first.start}-${first.end}` : "not found"}`,
        );
    }
    return {
      [`${name}: first match right, of ${Object.keys(present).length}`]: right,
      [`${name}: absent things found, of ${absent.length}`]: found,
    };
  });
}

/** The cache of a server's home, and a source as that server knows it. */
async function inHome(
  home: string,
  path: string,
): Promise<{ runtime: Runtime; key: ReturnType<typeof sightKey>; frames: number }> {
  const runtime = new Runtime(readSettings({ ...process.env, REELWRIGHT_HOME: home }));
  const source = await openSource(runtime, path, unwatched());
  return { runtime, key: sightKey(source), frames: source.frames };
}

/** The first search of a clip that is looped, less the time to load the models, scaled to an hour. */
function indexing(title: string, file: string, filters = "null"): Promise<Figures> {
  return withFolder(async (home) => {
    const [once, long, seconds] = [
      join(home, "once.mp4"),
      join(home, "long.mp4"),
      60 * Number(values.minutes),
    ];
    await ffmpeg(
      "-i",
      [pathOf(file)],
      `-an -t ${Math.min(seconds, 140)} -vf ${filters},scale=1280:-2 -r 30 -preset veryfast -g 60`,
      [once],
    );
    await ffmpeg("-stream_loop -1 -i", [once], `-t ${seconds} -c copy`, [long]);
    return withServer(async (server) => {
      await analyse(server, pathOf("animated.gif"));
      await search(server, "a toy");
      await analyse(server, long);
      const taken = await timed(() => search(server, "a person"));
      const { runtime, key } = await inHome(home, long);
      const frames = runtime.cache.get<Sight>(key)?.looks.length ?? 0;
      return {
        [`${title}: seconds an hour`]: (taken * 3600) / seconds,
        [`${title}: frames an hour`]: (frames * 3600) / seconds,
        [`${title}: seconds a frame`]: taken / frames,
      };
    }, home);
  });
}

/** To index 100 hours would take most of a day, so each hour is given a real clip's vectors over and over. */
function query(): Promise<Figures> {
  return withFolder((home) =>
    withServer(async (server) => {
      await analyse(server, pathOf("bikes.mp4"));
      await search(server, "a street");
      const real = await inHome(home, pathOf("bikes.mp4"));
      const { looks = [] } = real.runtime.cache.get<Sight>(real.key) ?? {};
      const blank = join(home, "blank.mp4");
      await ffmpeg("-f lavfi -i color=s=64x36:r=1:d=3600 -preset ultrafast", [blank]);
      for (let hour = 0; hour < Number(values.hours); hour++) {
        const path = join(home, `${hour}.mp4`);
        await ffmpeg("-i", [blank], `-c copy -metadata title=${hour}`, [path]);
        await analyse(server, path);
        const { key, frames } = await inHome(home, path);
        const views = evenParts({ from: 0, to: frames }, VIEWS_AN_HOUR).map((view) => ({
          ...view,
          frame: view.from,
        }));
        const own = views.map(({ frame }, at) => ({ ...looks[at % looks.length], frame }));
        real.runtime.cache.set(key, { views, looks: own });
      }
      let [longestPing, runs, isDone] = [0, 0, false];
      const pinging = (async () => {
        while (!isDone)
          longestPing = Math.max(longestPing, await timed(() => setTimeout(10).then(server.ping)));
      })();
      const first = await timed(() => search(server, "a taxi"));
      const later = await median(9, () => timed(() => search(server, `${++runs} bicycles`)));
      isDone = true;
      await pinging;
      return {
        [`${values.hours} hours: first query`]: first,
        [`${values.hours} hours: later queries`]: later,
        [`${values.hours} hours: longest ping`]: longestPing,
      };
    }, home),
  );
}

function view(): Promise<Figures> {
  const region = { x: 0.1, y: 0.1, width: 0.3, height: 0.3 };
  const calls: [string, object][] = [
    ["cc-narration-3min.mp4", {}],
    ["bbb-720p-5.1.mp4", { start: 3, end: 9 }],
    ["talking-head-vertical-hevc.mp4", {}],
    ["iphone16-dovi-spatial-audio.mov", {}],
    ["screen-recording-vfr.mp4", { time: 3, region }],
  ];
  return withServer(async (server) => {
    const figures: Figures = {};
    for (const [file, input] of calls) {
      await analyse(server, pathOf(file));
      const call = (): Promise<unknown> => server.call("view_footage", { source: pathOf(file), ...input });
      figures[`view_footage, ${file}`] = await median(3, () => timed(call));
    }
    return figures;
  });
}

const PARTS: Record<string, (() => Promise<Figures>)[]> = {
  accuracy: (values.sets?.split(",") ?? Object.keys(SETS)).map((name) => () => accuracy(name)),
  indexing: [
    () => indexing("A hand-held walk", "gopro-max.mp4"),
    () => indexing("A talking head", "presenter-offcentre-720p.ts"),
    () => indexing("An edited film", "tears-of-steel-battle.webm"),
    () => indexing("A still view", "people-walk-in-out.mp4", "trim=end=3"),
  ],
  query: [query],
  view: [view],
};

useFastSpeech();
for (const measure of values.parts.split(",").flatMap((name) => PARTS[name] ?? []))
  console.table(rounded(await measure()));
