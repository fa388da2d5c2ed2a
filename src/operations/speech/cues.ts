import { endsClause, endsSentence, textOf, type Word } from "../../core/speech.ts";

/** Words that are shown together. Times are seconds. */
export interface Cue<W extends Word = Word> {
  words: W[];
  start: number;
  end: number;
}

export interface CueLimits {
  maxWords?: number | undefined;
  /** By default, the two lines of 42 that subtitle files keep to. One word alone may be longer. */
  maxCharacters?: number;
}

/** No cue waits through a pause this long. */
const PAUSE_SECONDS = 0.6;
/** A cue stays this long after its last word, or for twice that if it then meets the next. */
const LINGER_SECONDS = 0.3;

/** Such a word is mostly an article or a preposition, which belongs with what follows. */
const SHORT_WORD = /^ \p{Ll}{1,3}$/u;

/** Groups words into cues of even length, which end at sentences, pauses and changes of speaker, and where they can at commas. */
export function cuesOf<W extends Word>(words: readonly W[], limits: CueLimits = {}): Cue<W>[] {
  const groups = phrasesOf(words).flatMap((phrase) => divided(phrase, limits));
  return groups.map((group, index) => {
    const spoken = group.at(-1)?.end ?? 0;
    const next = groups[index + 1]?.[0]?.start ?? Infinity;
    const end = next - spoken < 2 * LINGER_SECONDS ? next : spoken + LINGER_SECONDS;
    return { words: group, start: group[0]?.start ?? 0, end };
  });
}

/** The same words, with a capital at the start of each sentence. */
export function capitalized<W extends Word & { language?: string | null }>(words: readonly W[]): W[] {
  return words.map((word, index) => {
    const previous = words[index - 1];
    if (previous && !endsSentence(previous)) return word;
    // Georgian starts no sentence with a capital. Turkish and Azeri keep the dot of an i.
    const capital = (letter: string): string =>
      /\p{sc=Georgian}/u.test(letter)
        ? letter
        : letter.toLocaleUpperCase(word.language?.match(/^(?:tr|az)\b/)?.[0] ?? "en");
    return { ...word, text: word.text.replace(/[\p{L}\p{N}]/u, capital) };
  });
}

function phrasesOf<W extends Word>(words: readonly W[]): W[][] {
  const phrases: W[][] = [];
  words.forEach((word, index) => {
    const previous = words[index - 1];
    const goesOn = previous && previous.speaker === word.speaker && word.start - previous.end < PAUSE_SECONDS;
    if (!goesOn || endsSentence(previous)) phrases.push([]);
    phrases.at(-1)?.push(word);
  });
  return phrases;
}

/** The cheapest division, where each cue costs 1, more if it is short, and less if it ends in a good place. */
function divided<W extends Word>(
  phrase: readonly W[],
  { maxWords = Infinity, maxCharacters = 84 }: CueLimits,
): W[][] {
  const best = [{ cost: 0, from: 0 }];
  phrase.forEach((last, index) => {
    const reward = breakReward(last, phrase[index + 1]);
    let choice = { cost: Infinity, from: index };
    let characters = textOf([last]).length - last.text.length;
    for (let from = index; from >= 0; from--) {
      characters += phrase[from]?.text.length ?? 0;
      const fill = Math.max((index + 1 - from) / maxWords, characters / maxCharacters);
      if (fill > 1 && from < index) break;
      const cost = (best[from]?.cost ?? 0) + 1 + (1 - fill) ** 2 - reward;
      if (cost < choice.cost) choice = { cost, from };
    }
    best.push(choice);
  });
  const groups: W[][] = [];
  for (let to = phrase.length; to > 0; ) {
    const from = best[to]?.from ?? 0;
    groups.push(phrase.slice(from, to));
    to = from;
  }
  return groups.reverse();
}

function breakReward(word: Word, next: Word | undefined): number {
  if (!next) return 0;
  const pause = (next.start - word.end) / PAUSE_SECONDS;
  if (endsClause(word)) return 1.2 + pause;
  return pause - (SHORT_WORD.test(word.text) ? 0.3 : 0);
}
