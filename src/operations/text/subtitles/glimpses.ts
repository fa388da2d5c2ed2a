import { type Passage, type Strip, wholeOf } from "../../../compose/strip.ts";
import { groupBy } from "../../../core/memo.ts";
import { cutAt, evenParts, framesIn, lengthOf, type Range, toFrames, toSeconds } from "../../../core/time.ts";
import { inputEnd } from "../../../core/time-map.ts";
import { keyframesOf, type Source } from "../../../media/source.ts";

// Looking at every frame for faces would cost a second decoding. A keyframe decodes alone, and encoders put one at
// each cut, so the frames that show a source's keyframes are looked at. This reads no picture.

/** Frames in which the same sources play on, jump cuts aside. */
export interface Shot extends Range {
  /** The frames to look at, in order. There is at least one. */
  readonly glimpses: readonly number[];
}

const GLIMPSE_SECONDS = 2;
/** Where keyframes are farther apart than this, frames between them are looked at too. */
const LONGEST_GAP_SECONDS = 10;
/** After a longer jump in a source, the picture may be quite another. */
const JUMP_CUT_SECONDS = 10;

/** Shots that tile the strip. */
export function shotsOf(strip: Strip): Shot[] {
  const edges: number[] = [];
  const keyframes = [...groupBy(strip.seen(), ({ source }) => source)].flatMap(([source, unordered]) => {
    const passages = unordered.toSorted((a, b) => a.from - b.from);
    for (const [index, passage] of passages.entries()) {
      if (!playsOn(passages[index - 1], passage)) edges.push(Math.round(passage.from));
      if (!playsOn(passage, passages[index + 1])) edges.push(Math.round(passage.to));
    }
    return keyframesIn(strip, source, passages);
  });
  const ordered = [...new Set(keyframes)].sort((a, b) => a - b);
  const longest = toFrames(LONGEST_GAP_SECONDS, strip.rate);
  return cutAt(wholeOf(strip), edges).map((shot) => {
    const cheap = framesIn(ordered, shot);
    const between = cutAt(shot, cheap).flatMap((gap) =>
      evenParts(gap, Math.ceil(lengthOf(gap) / longest))
        .slice(1)
        .map(({ from }) => from),
    );
    const glimpses = [...cheap, ...between].sort((a, b) => a - b);
    return { ...shot, glimpses: glimpses.length > 0 ? glimpses : [shot.from + (lengthOf(shot) >> 1)] };
  });
}

function playsOn(earlier: Passage | undefined, later: Passage | undefined): boolean {
  if (!earlier || !later) return false;
  return Math.abs(later.from - earlier.to) < 1 && Math.abs(later.at - inputEnd(earlier)) <= JUMP_CUT_SECONDS;
}

/** The strip's frames that show a keyframe of the source, thinned on its clock so that a trim changes none of them. */
function keyframesIn(strip: Strip, source: Source, passages: readonly Passage[]): number[] {
  const times = keyframesOf(source).map((frame) => toSeconds(frame, source.rate));
  return passages.flatMap((passage) => {
    const { from, at, speed } = passage;
    const interval = speed * toFrames(GLIMPSE_SECONDS, strip.rate);
    const cellOf = (time = -Infinity): number => Math.floor(time / interval);
    const played = framesIn(times, { from: at - 1e-6, to: inputEnd(passage) - 1e-6 });
    // Of keyframes close together the last is kept, as it shows what follows a cut among them.
    return played
      .filter((time, index) => cellOf(time) !== cellOf(played[index + 1]))
      .map((time) => Math.ceil(from + (time - at) / speed - 1e-3));
  });
}
