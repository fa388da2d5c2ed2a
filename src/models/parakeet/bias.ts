import { BLANK } from "./config.ts";
import type { Bias } from "./search.ts";
import { Terms } from "./terms.ts";

/** Tokens such as `<unk>` and `<|pnc|>`. */
const CONTROL = /^<.+>$/;
// In nats.
const NEVER = -1e4;
/** Names and terms come in Latin letters in any language. */
const LATIN_PENALTY = -2;

/** Parakeet cannot be told a language, but it can be kept to that language's alphabet. */
export function biasFor(
  pieces: readonly string[],
  language: string | undefined,
  vocabulary: readonly string[],
): Bias {
  const script = language && new Intl.Locale(language).maximize().script;
  const otherLetter = script ? new RegExp(`(?!\\p{sc=${script}})\\p{L}`, "u") : undefined;
  const tokens = new Float32Array(BLANK + 1).map((_, token) => {
    const piece = token === BLANK ? "" : (pieces[token] ?? "");
    if (CONTROL.test(piece)) return NEVER;
    if (!otherLetter?.test(piece)) return 0;
    return /\p{sc=Latin}/u.test(piece) ? LATIN_PENALTY : NEVER;
  });
  return { tokens, terms: new Terms(vocabulary, pieces) };
}
