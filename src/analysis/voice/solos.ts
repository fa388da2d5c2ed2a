import { lengthOf, type Range } from "../../core/time.ts";
import { type Solo, windowOf } from "./activity.ts";

// In ticks.
/** A solo runs on through a shorter pause. */
const PAUSE = 30;
/** A shorter solo is the detector wavering, as it does in crosstalk. */
const SHORTEST_SOLO = 15;

/** Solos, with each joined to the one before it if that is near and `isOneVoice` says so. */
export function joinedSolos(solos: readonly Solo[], isOneVoice: (last: Solo, next: Solo) => boolean): Solo[] {
  const joined: Solo[] = [];
  for (const solo of solos) {
    const last = joined.at(-1);
    if (last && isOneVoice(last, solo) && solo.from - last.to < PAUSE)
      joined[joined.length - 1] = { ...solo, from: last.from };
    else joined.push(solo);
  }
  return joined;
}

/** Where one person speaks without a break. The detector cannot tell whether a voice changes between its windows. */
export function phrasesOf(solos: readonly Solo[]): Range[] {
  return joinedSolos(
    solos.filter((solo) => lengthOf(solo) >= SHORTEST_SOLO),
    (last, next) => last.voice === next.voice || windowOf(last) !== windowOf(next),
  );
}
