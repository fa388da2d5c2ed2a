import type { Library } from "../catalog/library.ts";
import type { Findings } from "../core/findings.ts";
import { contained, covering, sizeText, toPixels } from "../core/geometry.ts";
import { counted, firstIndex, roundTo } from "../core/numbers.ts";
import { type Range, shownSeconds, toSeconds, without } from "../core/time.ts";
import { isStill } from "../media/source.ts";
import type { Clip, Material } from "../timeline/timeline.ts";
import type { Lowered } from "./lower.ts";

/** Anything on screen for less than this reads as a mistake. */
const FLASH_SECONDS = 0.15;
/** Word edges are only about this exact. */
const WORD_EDGE_SECONDS = 0.06;
const MOST_ENLARGEMENT = 2.05;

/** Warns of what an editor would catch in a plan that is otherwise valid. It waits for no analysis. */
export async function review(
  { timeline, composer, strip }: Lowered,
  library: Library,
  findings: Findings,
): Promise<void> {
  const enlarged = new Set<string>();
  for (const { clips } of timeline.tracks) {
    for (const [index, clip] of clips.entries()) {
      const { material } = clip;
      const warn: Warn = (code, message, facts) =>
        findings.warn(code, message, { location: material.id, ...facts });
      const joined = { before: playsOn(clips[index - 1], clip), after: playsOn(clip, clips[index + 1]) };
      if (clip.volume > 0) checkWords(material, joined, library, warn);
      if (!material.source.picture) {
        warn(
          "source_has_no_picture",
          `${material.source.path} has only sound, so nothing is seen. For music, use music_bed.`,
        );
        continue;
      }
      if (
        toSeconds(clip.frames, timeline.canvas.rate) < FLASH_SECONDS &&
        !joined.before &&
        !joined.after &&
        clips.length > 1
      ) {
        warn(
          "flash_frame",
          `This lasts ${counted(clip.frames, "frame")}, and will look like a glitch. Lengthen or drop it.`,
          { value: clip.frames },
        );
      } else checkShotEdges(material, joined, library, warn);

      const { size } = (await composer.material(material)).strip;
      const frame = clip.region ? toPixels(clip.region, timeline.canvas.size) : timeline.canvas.size;
      const shown = (clip.fit === "cover" ? covering : contained)(size, frame);
      const factor = roundTo(shown.width / size.width, 1);
      const subject = `${material.source.path} ${sizeText(size)}`;
      if (factor < MOST_ENLARGEMENT || enlarged.has(subject)) continue;
      enlarged.add(subject);
      warn(
        "heavy_upscale",
        `${sizeText(size)} is enlarged ${factor} times for ${sizeText(strip.size)}, and will look soft. A smaller output avoids that.`,
        { value: factor },
      );
    }
  }
}

type Warn = Findings["warn"];

/** Whether each end of a clip plays on into its neighbour, so that it is no cut at all. */
interface Joined {
  before: boolean;
  after: boolean;
}

function playsOn(first: Clip | undefined, second: Clip | undefined): boolean {
  if (!first || !second) return false;
  const [a, b] = [first.material, second.material];
  return a.source.fingerprint === b.source.fingerprint && a.range.to === b.range.from;
}

function checkWords(
  { source, range, removed }: Material,
  joined: Joined,
  library: Library,
  warn: Warn,
): void {
  const transcript = library.knownTranscript(source);
  if (!transcript) return;
  const cuts = without(range, removed)
    .flatMap(({ from, to }) => [from, to])
    .slice(joined.before ? 1 : 0, joined.after ? -1 : undefined);
  for (const cut of cuts.filter((frame) => frame > 0 && frame < source.frames)) {
    const time = toSeconds(cut, source.rate);
    const position = firstIndex(transcript.words, ({ end }) => end - WORD_EDGE_SECONDS > time);
    const word = transcript.words[position];
    if (!word || word.start + WORD_EDGE_SECONDS > time) continue;
    const field = cut === range.from ? "start" : cut === range.to ? "end" : "remove";
    const message =
      `The cut at ${shownSeconds(cut, source.rate)} s is inside "${word.text.trim()}" (word ${transcript.firstWord + position}, ` +
      `${roundTo(word.start, 2)} to ${roundTo(word.end, 2)} s). Move it, or cut by words.`;
    warn("cut_mid_word", message, { field, value: shownSeconds(cut, source.rate) });
  }
}

function checkShotEdges({ source, range }: Material, joined: Joined, library: Library, warn: Warn): void {
  if (isStill(source)) return;
  const shots = library.shotsOf(source);
  const cuts = shots.slice(
    firstIndex(shots, ({ from }) => from > range.from),
    firstIndex(shots, ({ from }) => from >= range.to),
  );
  const check = (field: "start" | "end", cut: Range | undefined): void => {
    const frames = cut && Math.abs(cut.from - (field === "start" ? range.from : range.to));
    if (!cut || !frames || toSeconds(frames, source.rate) >= FLASH_SECONDS) return;
    const limit = shownSeconds(cut.from, source.rate);
    warn(
      "flash_frame",
      `Another shot flashes for ${counted(frames, "frame")} at the ${field}. Make ${field} ${limit}.`,
      {
        field,
        value: frames,
        limit,
      },
    );
  };
  if (!joined.before) check("start", cuts[0]);
  if (!joined.after) check("end", cuts.at(-1));
}
