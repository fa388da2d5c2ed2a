import { readdir } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { findBinaries } from "../../media/binaries.ts";
import { filter } from "../../media/filter.ts";
import { Graph } from "../../media/graph.ts";
import { runLines } from "../../media/run.ts";
import type { Resources } from "../context.ts";
import { type Font, fontsIn, sharedFontsIn } from "./font.ts";
import { assFilter } from "./script.ts";

// Which fonts libass can use differs between systems and builds, so it is asked, and its log is read.

/** A face that libass picked. `path` is only a name for an embedded font, and for any font on Windows. */
interface Selection {
  path: string;
  index: number;
  postscriptName: string;
}

type Asker = Pick<Resources, "runtime" | "task">;

const VERSION = 1;
const SELECTED = /fontselect: \(.*\) -> (.+), (-?\d+), (.*?)\r?$/gm;
/** macOS offers this for any character, and its glyphs are boxes. */
const LAST_RESORT = "LastResort";

/** Asks for a family that may not exist. */
function boldFont(family: string): Font {
  const measures = { ascent: 1, descent: 0, has: () => false, widthOf: () => 0 };
  return { family, weight: 700, italic: false, postscriptName: "", ...measures };
}

/** The system's fonts that libass turns to for a few characters. Some may be in none of them. */
export async function systemFontsFor(
  asker: Asker,
  preferredFamily: string,
  characters: readonly string[],
): Promise<Font[]> {
  const key = ["system-fonts", VERSION, (await findBinaries()).ffmpeg, preferredFamily, characters];
  const known = await opened(asker.runtime.cache.get<Selection[]>(key) ?? []);
  // Fonts come and go, so an answer stands only while it has every character.
  if (characters.every((character) => known.some((font) => font.has(character)))) return known;
  const selections = await selectionsFor(asker, boldFont(preferredFamily), characters.join(""));
  const located = await Promise.all(
    selections.filter(({ postscriptName }) => !postscriptName.includes(LAST_RESORT)).map(withFile),
  );
  asker.runtime.cache.set(key, located);
  return opened(located);
}

/** Whether libass, asked for a font that comes with its file, draws with that very font. */
export async function isSelected(asker: Asker, font: Font): Promise<boolean> {
  const key = ["font-selected", VERSION, (await findBinaries()).ffmpeg, font.family];
  return asker.runtime.cache.remember(key, asker.task, async (task) => {
    const selections = await selectionsFor({ ...asker, task }, font, " ");
    return selections.some(
      ({ path }) => !isAbsolute(path) && [font.family, font.postscriptName].includes(path),
    );
  });
}

async function selectionsFor(
  { runtime: { cache, light }, task }: Asker,
  font: Font,
  text: string,
): Promise<Selection[]> {
  const area = { x: 0, y: 0, width: 16, height: 16 };
  const seconds = { from: 0, to: 1 };
  const line = { runs: [{ font, text, width: 0 }], rightToLeft: false, width: 0 };
  const mark = { ...seconds, line, x: 0, y: 0, size: 8, colour: [0, 0, 0] };
  const graph = new Graph();
  const canvas = filter("color", { size: "16x16", rate: 1, duration: 1 });
  const drawn = graph.chain([], canvas, assFilter(graph, area, [{ mark, seconds, area, origin: area }]));
  const log = await cache.withScratch(async (cwd) => {
    const args = ["-v", "info", ...(await graph.finish(drawn).prepare(cwd)), "-f", "null", "-"];
    return light(task.signal, () => runLines("ffmpeg", args, { signal: task.signal, cwd }, () => {}));
  });
  return [...log.matchAll(SELECTED)].map(([, path = "", index, postscriptName = ""]) => ({
    path,
    // The upper bits name an instance of a variable font.
    index: Number(index) & 0xffff,
    postscriptName,
  }));
}

async function opened(selections: readonly Selection[]): Promise<Font[]> {
  const fonts = selections.map(async ({ path, index, postscriptName }) => {
    const faces = await sharedFontsIn(path);
    return faces.find((face) => face.postscriptName === postscriptName) ?? faces[index] ?? [];
  });
  return (await Promise.all(fonts)).flat();
}

/** Finds a face by its name in the font folders of Windows, where libass does not name files. */
async function withFile(selection: Selection): Promise<Selection> {
  if (isAbsolute(selection.path)) return selection;
  const { SystemRoot, LOCALAPPDATA } = process.env;
  const folders = [
    SystemRoot && join(SystemRoot, "Fonts"),
    LOCALAPPDATA && join(LOCALAPPDATA, "Microsoft/Windows/Fonts"),
  ];
  for (const folder of folders.flatMap((folder) => folder ?? [])) {
    for (const name of await readdir(folder).catch(() => [])) {
      const path = join(folder, name);
      const faces = await fontsIn(path);
      if (faces.some((face) => face.postscriptName === selection.postscriptName))
        return { ...selection, path };
    }
  }
  return selection;
}
