import type { Model, Tensor } from "../onnx/model.ts";
import type { HeardToken } from "../speech/words.ts";
import { BLANK, DECODER_WIDTH, LONGEST_STEP } from "./config.ts";
import { MEMORY_WIDTH } from "./decoder-graph.ts";
import type { Terms } from "./terms.ts";

/** A token that was written, with the encoder frames that it took. */
export interface TimedToken extends HeardToken {
  frame: number;
  frames: number;
}

/** What the user's hints add to the model's own scores. */
export interface Bias {
  /** Added to the log probability of each token. */
  tokens: Float32Array;
  terms: Terms;
}

/** One way of reading a window up to some frame. */
interface Hypothesis {
  tokens: readonly TimedToken[];
  /** The decoder's memory from before the last token. */
  memory: Float32Array;
  frame: number;
  /** Its log probability, with the bonus for whole terms. */
  score: number;
  /** The beginning of a term that it ends in. */
  begun: string;
}

const BEAM_WIDTH = 6;
// In nats.
/** A hypothesis this far behind the best one is given up. */
const BEAM_DEPTH = 4;
const BONUS_PER_LETTER = 1.6;
const MOST_BONUS = 20;

/** A term is broken off if this many frames pass without a token. */
const LONGEST_WAIT = 8;
/** More tokens than this in one frame are a loop. */
const MOST_TOKENS_A_FRAME = 10;

/**
 * Decodes a window's encoder frames. It is greedy, since a wider search finds that skipping a hard sentence is
 * likelier than any one reading of it. It branches only into the user's terms. A branch gains a bonus for each
 * letter, and loses it if it breaks off, so a term wins only where the whole of it fits the sound.
 */
export async function search(decoder: Model, frames: Tensor, bias: Bias): Promise<readonly TimedToken[]> {
  const length = frames.data.length / DECODER_WIDTH;
  let beam: Hypothesis[] = [
    { tokens: [], memory: new Float32Array(MEMORY_WIDTH), frame: 0, score: 0, begun: "" },
  ];
  for (let frame = 0; frame < length; frame = Math.min(...beam.map((other) => other.frame))) {
    const due = beam.filter((hypothesis) => hypothesis.frame === frame);
    const heard = frames.data.subarray(frame * DECODER_WIDTH, (frame + 1) * DECODER_WIDTH);
    const outputs = await decoder.run({
      tokens: {
        data: Int32Array.from(due, ({ tokens }) => tokens.at(-1)?.token ?? BLANK),
        shape: [due.length],
      },
      memory: stack(due.map(({ memory }) => memory)),
      frames: stack(due.map(() => heard)),
    });
    const successors = due.flatMap((hypothesis, lane) => {
      const row = (name: string, width: number): Float32Array =>
        outputs.floats(name).data.subarray(lane * width, (lane + 1) * width);
      const durations = row("durationScores", LONGEST_STEP + 1);
      const duration = durations.indexOf(Math.max(...durations));
      return extend(
        hypothesis,
        row("tokenScores", BLANK + 1),
        duration,
        row("newMemory", MEMORY_WIDTH),
        bias,
      );
    });
    beam = prune([...beam.filter((hypothesis) => hypothesis.frame > frame), ...successors], bias.terms);
  }
  const [best] = beam.toSorted((a, b) => finalScore(b, bias.terms) - finalScore(a, bias.terms));
  return best?.tokens ?? [];
}

/** The hypotheses that follow from one: by its likeliest token, and by each token that spells on in a term. */
function extend(
  from: Hypothesis,
  scores: Float32Array,
  duration: number,
  memory: Float32Array,
  bias: Bias,
): Hypothesis[] {
  const { tokens, frame, begun } = from;
  const { terms } = bias;
  const isLooping = tokens.at(-MOST_TOKENS_A_FRAME)?.frame === frame;
  const scoreOf = (token: number): number => (scores[token] ?? 0) + (bias.tokens[token] ?? 0);
  const by = (token: number, base: number, spelt: string): Hypothesis => {
    // A term's rare spelling is no reason to doubt that it was said.
    const probability = Math.min(Math.exp((scores[token] ?? 0) + bonusOf(spelt)), 1);
    return {
      tokens: [...tokens, { token, probability, frame, frames: duration }],
      memory,
      frame: frame + (isLooping ? Math.max(duration, 1) : duration),
      score: base + scoreOf(token),
      begun: spelt,
    };
  };

  let best = BLANK;
  for (let token = 0; token < BLANK; token++) if (scoreOf(token) > scoreOf(best)) best = token;
  const settled = finalScore(from, terms);
  const isWaiting = frame - (tokens.at(-1)?.frame ?? 0) < LONGEST_WAIT;
  const silent = {
    ...from,
    frame: frame + Math.max(duration, 1),
    score: (isWaiting ? from.score : settled) + scoreOf(BLANK),
    begun: isWaiting ? begun : "",
  };
  const successors = [best === BLANK ? silent : by(best, settled, "")];
  for (const [token, spelt] of terms.stepsFrom("")) {
    if (scoreOf(token) + bonusOf(spelt) > scoreOf(best) - BEAM_DEPTH)
      successors.push(by(token, settled, spelt));
  }
  for (const [token, spelt] of begun ? terms.stepsFrom(begun) : [])
    successors.push(by(token, from.score, spelt));
  return successors;
}

/** The best few hypotheses, among them the one that is best if no term that has been begun is finished. */
function prune(hypotheses: readonly Hypothesis[], terms: Terms): Hypothesis[] {
  const rankOf = ({ score, begun }: Hypothesis): number => score + bonusOf(begun);
  const ranked = hypotheses.toSorted((a, b) => rankOf(b) - rankOf(a));
  const least = Math.max(...ranked.map(rankOf)) - BEAM_DEPTH;
  const unbegun = ranked.filter(({ begun }) => begun === "" || terms.isWhole(begun));
  const kept = unbegun.slice(0, 1);
  for (const hypothesis of ranked) {
    if (kept.length === BEAM_WIDTH || rankOf(hypothesis) < least) break;
    if (!kept.some((other) => isSame(other, hypothesis))) kept.push(hypothesis);
  }
  return kept;
}

/** Whether two differ only in the times of their tokens. */
function isSame(a: Hypothesis, b: Hypothesis): boolean {
  return (
    a.frame === b.frame &&
    a.begun === b.begun &&
    a.tokens.length === b.tokens.length &&
    a.tokens.every(({ token }, at) => token === b.tokens[at]?.token)
  );
}

/** Its score if it spells no further. */
function finalScore({ score, begun }: Hypothesis, terms: Terms): number {
  return terms.isWhole(begun) ? score + bonusOf(begun) : score;
}

function bonusOf(begun: string): number {
  return Math.min(BONUS_PER_LETTER * begun.length, MOST_BONUS);
}

function stack(rows: readonly Float32Array[]): Tensor {
  const width = rows[0]?.length ?? 0;
  const data = new Float32Array(rows.length * width);
  for (const [index, row] of rows.entries()) data.set(row, index * width);
  return { data, shape: [rows.length, width] };
}
