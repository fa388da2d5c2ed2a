import { decibels, mean, quantile } from "../../core/numbers.ts";
import { slidingMax, slidingMean } from "../../core/sliding.ts";
import { eachFrame, type Range } from "../../core/time.ts";

// Finds where the level of speech changes for good. It goes by the voice detector's changes of speaker, and between
// them by the syllables' peaks. So it needs no transcript, and also follows a speaker who leans away.

/** Ticks in which speech keeps to one level. */
export interface LevelRun extends Range {
  /** In dB: the mean power of its speech. */
  readonly level: number;
  /** How many of its ticks are speech, and how many are vowels. */
  readonly spoken: number;
  readonly vowels: number;
}

export interface Speech {
  isSpoken(tick: number): boolean;
  isVowel(tick: number): boolean;
  /** Where one person speaks without a break. Undefined in crosstalk. */
  phraseAt(tick: number): Range | undefined;
}

/** Where a turn would begin between two syllables, and what it would cost. */
interface Opening {
  tick: number;
  cost: number;
}

/** In dB, one apart: the levels that a turn's syllables may centre on. */
const CENTRES = eachFrame({ from: -80, to: 4 }, (level) => level);
/** A syllable's peak is the highest within this many ticks. */
const SYLLABLE_REACH = 8;

// Costs are negative log likelihoods.
/** In dB, how far syllables scatter above and below their centre. */
const SCATTER = { above: 3.5, below: 4.5 };
/** Any speaker has a few faint syllables, so a faint one can cost only so much. */
const MOST_COST_BELOW = 5;
/** Of a new turn within a phrase. Each phrase begins one, and so does crosstalk. */
const TURN_COST = 5;
/** The detector misses some changes of speaker, so each pause of this many ticks halves that cost. */
const HALVING_PAUSE = 12;
/** The detector places the edge of a phrase to within this many ticks. */
const EDGE_REACH = 10;
/** In dB. Sound this far below a turn's mean is not its speech, and this far below two syllables is a pause. */
const GATE = { speech: 10, pause: 12 };
/** A loudness meter gates blocks of 0.4 s, so the gaps between words count. */
const BLOCK_REACH = 20;
/** Sound that is more dB than this above a turn's loud syllables is a knock. */
const KNOCK = 12;

/** Turns that cover all the ticks, or none if nobody speaks. `levels` is the smoothed `power` in dB. */
export function findLevelRuns(
  power: Float32Array,
  levels: Float32Array,
  { isSpoken, isVowel, phraseAt }: Speech,
): LevelRun[] {
  // Only vowels count, or a breath would be a turn of its own, and be made as loud as speech.
  const vowels = levels.map((level, tick) => (isVowel(tick) ? level : -Infinity));
  const highest = slidingMax(vowels, SYLLABLE_REACH);
  const peaks: number[] = [];
  for (let tick = 0; tick < levels.length; tick++) {
    const isApart = tick - (peaks.at(-1) ?? -Infinity) > SYLLABLE_REACH;
    if (levels[tick] === highest[tick] && vowels[tick] !== -Infinity && isApart) peaks.push(tick);
  }
  if (peaks.length === 0) return [];
  const syllables = peaks.map((peak) => levels[peak] ?? 0);
  const openings = peaks.map((peak, index) =>
    openingBetween(levels, phraseAt, peaks[index - 1] ?? peak, peak),
  );
  const firsts = cheapestTurns(
    syllables,
    openings.map(({ cost }) => cost),
  );
  const edges = [0, ...firsts.map((index) => openings[index]?.tick ?? 0), levels.length];
  return edges.slice(1).map((to, index) => {
    const from = edges[index] ?? 0;
    const spoken = power.subarray(from, to).filter((_, at) => isSpoken(from + at));
    return {
      from,
      to,
      level: gatedLevel(spoken, syllables.slice(firsts[index - 1], firsts[index])),
      spoken: spoken.length,
      vowels: vowels.subarray(from, to).filter(Number.isFinite).length,
    };
  });
}

/** In dB, of a turn's powers. `syllables` are its peaks' levels. */
function gatedLevel(power: Float32Array, syllables: readonly number[]): number {
  const most = 10 ** ((quantile(syllables, 0.9) + KNOCK) / 10);
  const blocks = slidingMean(
    power.map((value) => Math.min(value, most)),
    BLOCK_REACH,
  );
  const least = mean(blocks) / 10 ** (GATE.speech / 10);
  return decibels(mean(blocks.filter((value) => value >= least)));
}

function openingBetween(
  levels: Float32Array,
  phraseAt: Speech["phraseAt"],
  from: number,
  to: number,
): Opening {
  const [last, next] = [phraseAt(from), phraseAt(to)];
  if (last === next) {
    const { quietest, pause } = gapBetween(levels, from, to);
    return { tick: quietest, cost: TURN_COST / 2 ** (pause / HALVING_PAUSE) };
  }
  // The quietest moment of all may lie within a word, before its last consonant.
  const earliest = Math.max(from, (last?.to ?? from) - EDGE_REACH);
  const latest = Math.min(to, (next?.from ?? to) + EDGE_REACH);
  return { tick: gapBetween(levels, earliest, latest).quietest, cost: 0 };
}

function gapBetween(levels: Float32Array, from: number, to: number): { quietest: number; pause: number } {
  const quiet = Math.min(levels[from] ?? 0, levels[to] ?? 0) - GATE.pause;
  let [quietest, pause] = [from, 0];
  for (let tick = from; tick < to; tick++) {
    if ((levels[tick] ?? 0) < quiet) pause++;
    if ((levels[tick] ?? 0) < (levels[quietest] ?? 0)) quietest = tick;
  }
  return { quietest, pause };
}

/** The syllables that begin a new turn on the path of least cost, by the Viterbi algorithm. */
function cheapestTurns(syllables: readonly number[], turnCosts: readonly number[]): number[] {
  /** For each centre, the cheapest path that ends on it: its cost, and where its last turn begins. */
  const paths = CENTRES.map((centre) => ({ centre, cost: 0, first: 0 }));
  /** For each syllable, where the last turn begins on the cheapest of all paths up to it. */
  const lastFirsts: number[] = [];
  let least = 0;
  for (const [index, level] of syllables.entries()) {
    const afresh = least + (turnCosts[index] ?? 0);
    least = Infinity;
    for (const path of paths) {
      if (afresh <= path.cost) [path.cost, path.first] = [afresh, index];
      const off = level - path.centre;
      path.cost +=
        off > 0 ? (off / SCATTER.above) ** 2 / 2 : Math.min(MOST_COST_BELOW, (off / SCATTER.below) ** 2 / 2);
      if (path.cost < least) [least, lastFirsts[index]] = [path.cost, path.first];
    }
  }
  const firsts: number[] = [];
  for (let first = lastFirsts.at(-1); first; first = lastFirsts[first - 1]) firsts.push(first);
  return firsts.reverse();
}
