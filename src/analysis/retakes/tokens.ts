import { endsClause, endsSentence, isFillerWord, spellingOf, type Word } from "../../core/speech.ts";
import type { Lexicon } from "../lexicons.ts";

/** A word that says something, with what its spelling and its surroundings tell. */
export interface Token {
  /** Its place among the words. */
  readonly index: number;
  readonly word: Word;
  readonly spelling: string;
  readonly isName: boolean;
  /** The punctuation after it. A hyphen or an ellipsis marks a word or a phrase as broken off. */
  readonly mark: "sentence" | "clause" | "broken" | undefined;
  /** Seconds until the next token. */
  readonly pause: number;
  /** What was said between the token before and this one, if that speaks of a retake. */
  readonly aside: Aside | undefined;
}

/** Words such as "sorry, let me say that again". */
export interface Aside {
  readonly kind: "restart" | "apology";
  /** The place of its first word. */
  readonly index: number;
}

/** A pause of this many seconds parts two phrases. */
export const PAUSE = 0.3;
const LONGEST_ASIDE = 10;
const BROKEN = /(?:\p{L}[-‐–—]+|\.\.\.|…)$/u;

/** Some words without the fillers, the interjections and the asides among them. */
export function tokensOf(words: readonly Word[], language: string | null, lexicon: Lexicon): Token[] {
  const spoken = words.flatMap((word, index) => {
    const spelling = spellingOf(word.text).replaceAll("’", "'");
    if (spelling === "" || isFillerWord(word.text, language)) return [];
    const previous = words[index - 1];
    const isName = /^\s*\p{Lu}/u.test(word.text) && !/^i\b/.test(spelling) && !!previous && !markOf(previous);
    return { index, word, spelling, isName, mark: markOf(word), pause: 0, aside: undefined };
  });
  const tokens: Token[] = [];
  let skipped: (Pick<Aside, "index"> & Partial<Aside>) | undefined;
  for (const phrase of phrasesOf(withPauses(spoken))) {
    const { said, kind } = withoutAside(phrase, lexicon);
    for (const token of said) {
      tokens.push({ ...token, aside: skipped?.kind && { index: skipped.index, kind: skipped.kind } });
      skipped = undefined;
    }
    const first = phrase[said.length];
    if (first)
      skipped = {
        index: skipped?.index ?? first.index,
        kind: skipped?.kind === "restart" ? "restart" : (kind ?? skipped?.kind),
      };
  }
  return withPauses(tokens);
}

export function endsPhrase({ mark, pause }: Token): boolean {
  return mark !== undefined || pause >= PAUSE;
}

function markOf(word: Word): Token["mark"] {
  if (BROKEN.test(word.text)) return "broken";
  if (endsSentence(word)) return "sentence";
  return endsClause(word) ? "clause" : undefined;
}

function withPauses(tokens: readonly Token[]): Token[] {
  return tokens.map((token, at) => ({
    ...token,
    pause: (tokens[at + 1]?.word.start ?? Infinity) - token.word.end,
  }));
}

function phrasesOf(tokens: readonly Token[]): Token[][] {
  const phrases: Token[][] = [[]];
  for (const token of tokens) {
    phrases.at(-1)?.push(token);
    if (endsPhrase(token)) phrases.push([]);
  }
  return phrases;
}

/** What a phrase says before any aside. Only a restart is plain enough to be told without a pause before it. */
function withoutAside(phrase: Token[], lexicon: Lexicon): { said: Token[]; kind?: Aside["kind"] } {
  const first = phrase.findIndex(({ spelling }) => !lexicon.interjections.has(spelling));
  if (first < 0) return { said: [] };
  if (phrase.at(-1)?.word.text.endsWith("?")) return { said: phrase };
  for (let at = Math.max(first, phrase.length - LONGEST_ASIDE); at < phrase.length; at++) {
    const text = phrase
      .slice(at)
      .map(({ spelling }) => spelling)
      .join(" ");
    const said = at === first ? [] : phrase.slice(0, at);
    if (lexicon.restart.test(text)) return { said, kind: "restart" };
    if (at === first && lexicon.apology.test(text)) return { said, kind: "apology" };
  }
  return { said: phrase };
}
