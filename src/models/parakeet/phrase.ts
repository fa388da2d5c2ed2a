import { sum } from "../../core/numbers.ts";
import { eachFrame } from "../../core/time.ts";
import type { PlacedWord } from "../speech/cover.ts";
import { levelOf } from "../speech/pauses.ts";

// In ticks.
/** How far an edge may move, and how far it usually lies from its word's first token. */
const REACH = 40;
const USUAL_MOVE = 16;
/** Tokens come this late on average. */
const LAG = 2;
const SHORTEST_WORD = 2;

/** What it costs that a word is e times as long or as short as its letters suggest. */
const PACE_WEIGHT = 8;
/** What each dB is worth that the sound dips at an edge. */
const DIP_WEIGHT = 0.1;
const DEEPEST_DIP = 15;
/** A word before a pause is drawn out by this factor. */
const FINAL_LENGTHENING = 1.8;
const LETTERS_PER_DIGIT = 4;

/** Edges for a phrase's words up to some word, at their least cost. */
interface Path {
  edge: number;
  cost: number;
  before?: Path;
}

/**
 * Moves the edges between words that have no pause between them. The best edges lie near where they were, in
 * dips of the sound, and give each word a length that suits its letters.
 */
export function dividePhrase<T extends PlacedWord>(words: readonly T[], power: Float32Array): T[] {
  const [start = 0, end = 0] = [words[0]?.from, words.at(-1)?.to];
  const sizes = words.map(
    ({ text }, index) => sizeOf(text) * (index === words.length - 1 ? FINAL_LENGTHENING : 1),
  );
  const pace = (end - start) / sum(sizes);

  let paths: Path[] = [{ edge: start, cost: 0 }];
  for (const [index, { to }] of words.entries()) {
    const reach = index === words.length - 1 ? 0 : REACH;
    const candidates = { from: Math.max(to - reach, start), to: Math.min(to + reach, end) + 1 };
    const earlier = paths;
    paths = eachFrame(candidates, (edge) => {
      const path = cheapestTo(edge, earlier, pace * (sizes[index] ?? 1));
      return {
        ...path,
        cost: path.cost + ((edge - to + LAG) / USUAL_MOVE) ** 2 - DIP_WEIGHT * dipAt(power, edge),
      };
    });
  }

  const edges: number[] = [];
  for (let path = paths[0]; path; path = path.before) edges.unshift(path.edge);
  return words.map((word, index) => ({
    ...word,
    from: edges[index] ?? word.from,
    to: edges[index + 1] ?? word.to,
  }));
}

/** The best way to end one more word at `edge`. */
function cheapestTo(edge: number, paths: readonly Path[], usualLength: number): Path {
  let best: Path = { edge, cost: Number.POSITIVE_INFINITY };
  for (const before of paths) {
    const length = edge - before.edge;
    const cost = before.cost + PACE_WEIGHT * Math.log(length / usualLength) ** 2;
    if (length >= SHORTEST_WORD && cost < best.cost) best = { edge, cost, before };
  }
  return best;
}

function sizeOf(text: string): number {
  return 1 + (text.match(/\p{L}/gu)?.length ?? 0) + LETTERS_PER_DIGIT * (text.match(/\p{N}/gu)?.length ?? 0);
}

/** How far a tick lies below the quieter of its two sides, in dB. */
function dipAt(power: Float32Array, tick: number): number {
  const sides = Math.min(levelOf(power, tick - 10, tick - 2), levelOf(power, tick + 2, tick + 10));
  return Math.min(sides - levelOf(power, tick - 1, tick + 2), DEEPEST_DIP);
}
