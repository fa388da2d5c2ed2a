import { UNSPACED } from "../../core/speech.ts";

/** A text token as it was decoded. */
export interface HeardToken {
  token: number;
  chance: number;
  /** Where in the window the decoder looked for it, by encoder state. */
  attention: Float32Array;
}

export interface HeardWord {
  text: string;
  /** The tokens that stand for sound, which leaves out punctuation. Never empty. */
  tokens: HeardToken[];
}

const SPOKEN = /[\p{L}\p{N}\p{M}\p{Sc}\p{Sm}%&]/u;
const OPENING = /^[\p{Ps}\p{Pi}¿¡]/u;

const BROKEN_CHARACTER = "\ufffd";
const MOST_BYTES_IN_CHARACTER = 4;

/** Groups tokens into words: at spaces, and by dictionary in scripts that have none. */
export function wordsOf(tokens: readonly HeardToken[], decode: (tokens: number[]) => string): HeardWord[] {
  const pieces = wholeCharacters(tokens, decode);
  const text = pieces.map((piece) => piece.text).join("");
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  const startsWord = (at: number): boolean =>
    /\s/.test(text.charAt(at)) ||
    (UNSPACED.test(text.slice(Math.max(at - 1, 0), at + 1)) && segments.containing(at)?.index === at);

  const words: HeardWord[] = [];
  let pending = "";
  let offset = 0;
  for (const piece of pieces) {
    const last = words.at(-1);
    const isSpoken = SPOKEN.test(piece.text);
    const isApart = pending !== "" || startsWord(offset);
    offset += piece.text.length;
    if (last && !isApart) {
      last.text += piece.text;
      if (isSpoken) last.tokens.push(...piece.tokens);
    } else if (isSpoken) {
      words.push({ text: pending + piece.text, tokens: piece.tokens });
      pending = "";
    } else if (last && pending === "" && closesWord(piece.text, text.charAt(offset))) last.text += piece.text;
    else pending += piece.text;
  }
  // A window may open without the space that parts it from the one before.
  const [first] = words;
  if (first && !UNSPACED.test(first.text)) first.text = ` ${first.text.trimStart()}`;
  return words;
}

/** Whether punctuation belongs to the word before it rather than the one after. */
function closesWord(mark: string, following: string): boolean {
  if (OPENING.test(mark.trim())) return false;
  return !/^\s/.test(mark) || following.trim() === "";
}

/** Tokens are runs of bytes, so several may be needed to complete a character. */
function wholeCharacters(tokens: readonly HeardToken[], decode: (tokens: number[]) => string): HeardWord[] {
  const pieces: HeardWord[] = [];
  let run: HeardToken[] = [];
  for (const heard of tokens) {
    run.push(heard);
    const text = decode(run.map(({ token }) => token));
    if (text.endsWith(BROKEN_CHARACTER) && run.length < 2 * MOST_BYTES_IN_CHARACTER) continue;
    pieces.push({ text: text.replaceAll(BROKEN_CHARACTER, ""), tokens: run });
    run = [];
  }
  return pieces;
}
