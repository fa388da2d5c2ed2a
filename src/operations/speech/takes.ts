import type { Passage, Strip } from "../../compose/strip.ts";
import { firstIndex } from "../../core/numbers.ts";
import type { Word } from "../../core/speech.ts";
import { inputEnd } from "../../core/time-map.ts";
import { trackOf } from "../../media/source.ts";
import type { Resources } from "../context.ts";

/** A take goes on over a jump in its source of up to this many seconds, such as a removed "um" leaves. */
const LONGEST_JUMP = 2.5;

/** The playing parts of those takes in which somebody speaks. */
export async function talkingPassages(strip: Strip, resources: Resources): Promise<Passage[]> {
  const talking: Passage[][] = [];
  for (const take of takesOf(strip.heard())) {
    const { words } = await resources.transcriptOf(take[0].source);
    const playing = take.filter(({ speed }) => speed > 0);
    if (playing.some((passage) => hasWord(passage, words))) talking.push(playing);
  }
  return talking.flat();
}

function hasWord(passage: Passage, words: readonly Word[]): boolean {
  const middleOf = ({ start, end }: Word): number => (start + end) / 2;
  const word = words[firstIndex(words, (word) => middleOf(word) >= passage.at)];
  return word !== undefined && middleOf(word) < inputEnd(passage);
}

/** What was one clip before ramps, freezes and removals cut it into passages. */
type Take = [Passage, ...Passage[]];

function takesOf(passages: readonly Passage[]): Take[] {
  const takes: Take[] = [];
  const latest = new Map<string, Take>();
  for (const passage of passages.toSorted((a, b) => a.from - b.from)) {
    const take = latest.get(trackOf(passage.source));
    if (take && continues(take.at(-1) ?? take[0], passage)) {
      take.push(passage);
    } else {
      const begun: Take = [passage];
      takes.push(begun);
      latest.set(trackOf(passage.source), begun);
    }
  }
  return takes;
}

function continues(last: Passage, next: Passage): boolean {
  const jump = Math.abs(next.at - inputEnd(last));
  // No operation parts passages that play straight on, so those are two clips: neighbouring scenes of a file.
  const areTwoClips = jump < 1e-6 && next.speed === last.speed;
  return Math.abs(next.from - last.to) < 1 && jump <= LONGEST_JUMP && !areTwoClips;
}
