import { firstIndex, sum } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";
import type { AnchoredWord } from "../speech/edges.ts";
import { pausesIn } from "../speech/pauses.ts";
import type { HeardToken, HeardWord } from "../speech/words.ts";
import { STATE_TICKS } from "./config.ts";

export interface AttendedToken extends HeardToken {
  /** Where in the window the decoder looked for it, by encoder state. */
  attention: Float32Array;
}

type AttendedWord = HeardWord<AttendedToken>;

/** A word where attention puts it, in ticks from the start of its window. */
export interface AlignedWord extends AttendedWord, AnchoredWord {
  /** The share of its tokens' attention that falls near that place: about half if it was really said. */
  support: number;
}

/** Keeps a moment that no token attends to from being scaled up into a match. */
const ATTENTION_FLOOR = 0.02;
/** A token must match a moment better than this to take it from the gap between two words. */
const GAP_SCORE = 0.3;
const QUIET_WEIGHT = 0.6;
const NEARBY_STATES = 10;

/** A word is moved past a hesitation if the start of the next sound gets this much of the attention it got. */
const SECOND_LOOK_SHARE = 0.15;
const SECOND_LOOK_TICKS = 30;

/** Lays the words along the window in order. Sound that no word attends to is left between them. */
export function align(words: readonly AttendedWord[], audible: Uint8Array, lead: number): AlignedWord[] {
  const placed = place(words, audible, lead);
  const pauses = pausesIn(audible);
  const corrected = placed.map((word, index) =>
    pastHesitation(word, placed[index - 1], placed[index + 1], pauses),
  );
  return corrected.every((word, index) => word === placed[index]) ? placed : place(corrected, audible, lead);
}

/**
 * When Whisper leaves out an "um", it looks for the next word first at the "um" and then where the word is.
 * A word that has a sound to itself, with no comma to explain that, and that also looks past the next pause
 * is made to forget the first look.
 */
function pastHesitation(
  word: AlignedWord,
  previous: AlignedWord | undefined,
  next: AlignedWord | undefined,
  pauses: readonly Range[],
): AttendedWord {
  const index = firstIndex(pauses, ({ from }) => from > word.firstAnchor);
  const [soundStart, pause] = [pauses[index - 1]?.to ?? 0, pauses[index]];
  const [first, ...rest] = word.tokens;
  const isAlone =
    pause && next && next.firstAnchor >= pause.from && (previous?.lastAnchor ?? -1) < soundStart;
  if (!first || !isAlone || /\p{P}$/u.test(word.text)) return word;

  const stateOf = (tick: number): number => Math.floor(tick / STATE_TICKS);
  const look = (from: number, to: number): number =>
    sum(first.attention.subarray(stateOf(from), stateOf(to)));
  if (look(pause.to, pause.to + SECOND_LOOK_TICKS) < SECOND_LOOK_SHARE * look(soundStart, pause.from))
    return word;
  const attention = first.attention.slice().fill(0, 0, stateOf(pause.from));
  return { text: word.text, tokens: [{ ...first, attention }, ...rest] };
}

function place(words: readonly AttendedWord[], audible: Uint8Array, lead: number): AlignedWord[] {
  const states = Math.ceil(audible.length / STATE_TICKS);
  const weights = momentWeights(words, audible, states);
  const gap = new Float32Array(states).fill(GAP_SCORE);
  const rows = words.flatMap(({ tokens }) => [
    gap,
    ...tokens.map(({ attention }) => weights.map((weight, state) => weight * (attention[state] ?? 0))),
  ]);
  const path = bestPath([...rows, gap], gap);

  return words.map((word) => {
    const [, ...ranges] = path.splice(0, word.tokens.length + 1);
    const [first = NOWHERE, last = first] = [ranges[0], ranges.at(-1)];
    let support = 0;
    for (const [index, { from, to }] of ranges.entries()) {
      const near = [Math.max(from - NEARBY_STATES, 0), Math.min(to + NEARBY_STATES, states)];
      for (const share of word.tokens[index]?.attention.subarray(...near) ?? []) support += share;
    }
    return {
      ...word,
      from: first.from * STATE_TICKS + lead,
      to: last.to * STATE_TICKS + lead,
      firstAnchor: anchorOf(first, audible),
      lastAnchor: anchorOf(last, audible),
      support: support / ranges.length,
    };
  });
}

const NOWHERE: Range = { from: 0, to: 0 };

/** Scales each moment by all the attention it gets, which cancels the places that every token looks at. */
function momentWeights(words: readonly AttendedWord[], audible: Uint8Array, states: number): Float32Array {
  const squares = new Float32Array(states);
  for (const { attention } of words.flatMap(({ tokens }) => tokens)) {
    for (let state = 0; state < states; state++) {
      squares[state] = (squares[state] ?? 0) + (attention[state] ?? 0) ** 2;
    }
  }
  return squares.map(
    (square, state) =>
      (audible[state * STATE_TICKS] ? 1 : QUIET_WEIGHT) / (Math.sqrt(square) + ATTENTION_FLOOR),
  );
}

/** Viterbi: shares the states among the rows, in order, for the highest score. A gap may get none. */
function bestPath(rows: readonly Float32Array[], gap: Float32Array): Range[] {
  const states = gap.length;
  const rowsBack = new Uint8Array(rows.length * states);
  const unreachable = (): Float32Array => new Float32Array(states + 1).fill(Number.NEGATIVE_INFINITY);
  let [twoAbove, above] = [unreachable(), unreachable().fill(0, 0, 1)];
  for (const [row, scores] of rows.entries()) {
    const totals = unreachable();
    const maySkip = rows[row - 1] === gap;
    for (let state = 0; state < states; state++) {
      const stay = totals[state] ?? 0;
      const advance = above[state] ?? 0;
      const best = Math.max(stay, advance, maySkip ? (twoAbove[state] ?? 0) : stay);
      totals[state + 1] = best + (scores[state] ?? 0);
      rowsBack[row * states + state] = best === advance ? 1 : best === stay ? 0 : 2;
    }
    [twoAbove, above] = [above, totals];
  }

  const ranges = rows.map(() => ({ ...NOWHERE }));
  let row = rows.length - ((above[states] ?? 0) >= (twoAbove[states] ?? 0) ? 1 : 2);
  for (let state = states - 1; state >= 0; state--) {
    ranges[row] = { from: state, to: ranges[row]?.to || state + 1 };
    row -= rowsBack[row * states + state] ?? 0;
  }
  return ranges;
}

/** The middle one of a token's audible ticks. */
function anchorOf({ from, to }: Range, audible: Uint8Array): number {
  const ticks = Array.from({ length: (to - from) * STATE_TICKS }, (_, at) => from * STATE_TICKS + at);
  const heard = ticks.filter((tick) => audible[tick]);
  return heard[heard.length >> 1] ?? ticks[ticks.length >> 1] ?? 0;
}
