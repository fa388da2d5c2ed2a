import type { Prediction, Reader } from "./batch.ts";
import type { WhisperConfig } from "./config.ts";
import type { HeardToken } from "./words.ts";

/** What the decoder made of one window, before any of it is checked. */
export interface Reading {
  language: string;
  noSpeechChance: number;
  tokens: HeardToken[];
}

export interface ReadingPlan {
  config: WhisperConfig;
  /** Text that the decoder takes for what was said before the window. */
  context: readonly number[];
  /** Given the language that the window sounds most like, and how sure that is. */
  chooseLanguage(likeliest: string, certainty: number): string;
}

const LOOP_REPEATS = 4;
const LOOP_TOKENS = 24;

/** Greedy decoding of one window. It stops early if it starts to go round in circles. */
export function* readWindow({ config, context, chooseLanguage }: ReadingPlan): Reader<Reading> {
  const { start, end, transcribe, noSpeech, noTimestamps } = config.tokens;
  // The first step has no context, which would sway both the language and the chance of no speech.
  let prediction = yield { token: start, position: 0 };
  const noSpeechChance = prediction.controlChances[noSpeech - end] ?? 0;
  const language = chooseLanguage(...likeliestLanguage(prediction, config));

  const languageToken = config.languages[language];
  const prompt = [
    ...(context.length > 0 ? [config.tokens.context, ...context] : []),
    start,
    ...(languageToken === undefined ? [] : [languageToken, transcribe]),
    noTimestamps,
  ];
  for (const [position, token] of prompt.entries()) {
    if (position > 0 || token !== start) prediction = yield { token, position };
  }

  const tokens: HeardToken[] = [];
  for (let position = prompt.length; position < config.mostTokens && !endsInLoop(tokens); position++) {
    const { textToken: token, textChance: chance, controlChances, attention } = prediction;
    if (tokens.length > 0 && (controlChances[0] ?? 0) > chance) break;
    tokens.push({ token, chance, attention: attention.slice() });
    prediction = yield { token, position };
  }
  return { language, noSpeechChance, tokens };
}

function likeliestLanguage({ controlChances }: Prediction, config: WhisperConfig): [string, number] {
  let best: [string, number] = ["en", 0];
  for (const [language, token] of Object.entries(config.languages)) {
    const chance = controlChances[token - config.tokens.end] ?? 0;
    if (chance > best[1]) best = [language, chance];
  }
  return best;
}

function endsInLoop(tokens: readonly HeardToken[]): boolean {
  for (let period = 1; period * LOOP_REPEATS <= tokens.length; period++) {
    let length = period;
    while (
      length < tokens.length &&
      tokens.at(-1 - length)?.token === tokens.at(period - 1 - length)?.token
    ) {
      length++;
    }
    if (length >= Math.max(period * LOOP_REPEATS, LOOP_TOKENS)) return true;
  }
  return false;
}
