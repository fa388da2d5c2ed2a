import type { Passage, Strip } from "../../compose/strip.ts";
import { centredIn } from "../../core/speech.ts";
import type { Interval } from "../../core/time.ts";
import { inputEnd } from "../../core/time-map.ts";
import { type Source, trackOf } from "../../media/source.ts";
import type { Resources } from "../context.ts";
import { voicePassages } from "./spoken-words.ts";
import { faintVoicesOf, voicesOf } from "./voices.ts";

/** A clip goes on over a jump in its source of up to this many seconds, such as a removed "um" leaves. */
const LONGEST_JUMP = 2.5;

/** The playing passages of those clips in which somebody speaks. */
export async function talkingPassages(strip: Strip, resources: Resources): Promise<Passage[]> {
  const clips = clipsOf(voicePassages(strip));
  const withAny = async (itemsOf: (source: Source) => Promise<readonly Interval[]>): Promise<Passage[][]> => {
    const found: Passage[][] = [];
    for (const clip of clips) {
      const items = await itemsOf(clip[0].source);
      if (clip.some((passage) => centredIn(items, passage.at, inputEnd(passage)).length > 0))
        found.push(clip);
    }
    return found;
  };
  const talking = new Set([
    ...(await withAny(async (source) => (await resources.transcriptOf(source)).words)),
    ...(await withAny(async (source) => (await voicesOf(resources, source)).unread)),
  ]);
  // Beside clips with clear speech, one with only a faint voice is B-roll. Alone, it is what there is to tighten.
  const chosen =
    talking.size > 0
      ? [...talking]
      : await withAny(async (source) => (await faintVoicesOf(resources, source)).likely);
  return chosen.flat().filter(({ speed }) => speed > 0);
}

/** The passages that ramps, freezes and removals have made of one clip. */
type ClipPassages = [Passage, ...Passage[]];

function clipsOf(passages: readonly Passage[]): ClipPassages[] {
  const clips: ClipPassages[] = [];
  const latest = new Map<string, ClipPassages>();
  for (const passage of passages) {
    const clip = latest.get(trackOf(passage.source));
    if (clip && continues(clip.at(-1) ?? clip[0], passage)) {
      clip.push(passage);
    } else {
      const begun: ClipPassages = [passage];
      clips.push(begun);
      latest.set(trackOf(passage.source), begun);
    }
  }
  return clips;
}

function continues(last: Passage, next: Passage): boolean {
  const jump = Math.abs(next.at - inputEnd(last));
  // Passages that play straight on are neighbouring scenes of a file, unless a `keep` range parted them.
  const areTwoClips = jump < 1e-6 && next.speed === last.speed && !next.kept && !last.kept;
  return Math.abs(next.from - last.to) < 1 && jump <= LONGEST_JUMP && !areTwoClips;
}
