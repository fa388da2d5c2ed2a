import type { Lexicon } from "../lexicons.ts";
import type { Token } from "./tokens.ts";

/** A token, or a part of a contraction, spelt as its synonyms are. */
export interface Term {
  readonly token: Token;
  readonly text: string;
  readonly isLight: boolean;
}

/** The same word in two takes. */
export type Pair = readonly [earlier: Token, later: Token];

/** What each of two takes has between two words that they share. */
interface Slot {
  earlier: Term[];
  later: Term[];
}

/** A retake adds no more than this many words in one place. */
const LONGEST_INSERTION = 2;
const LEAST_SHARED = 3;

export function termsOf(tokens: readonly Token[], { synonyms, light }: Lexicon): Term[] {
  return tokens.flatMap((token) =>
    token.spelling.split(/['-]/).map((part) => ({
      token,
      text: synonyms.get(part) ?? part,
      isLight: light.has(part) && !token.isName,
    })),
  );
}

export function weighty(terms: readonly Term[]): Term[] {
  return terms.filter(({ isLight }) => !isLight);
}

/**
 * The words that two takes share, if the later says what the earlier does. It may add or leave out a word or two.
 * But where it has one word in place of another, the two are parallel sentences, however alike they are.
 * `following` runs on past the later take's end.
 */
export function rewordingOf(
  take: readonly Token[],
  following: readonly Token[],
  lexicon: Lexicon,
): Pair[] | undefined {
  const [earlier, later] = [termsOf(take, lexicon), termsOf(following, lexicon)];
  const { pairs, slots } = aligned(compounded(earlier, later), compounded(later, earlier));
  const [head, tail] = [slots[0], slots.at(-1)];
  if (!head || !tail || pairs.length < LEAST_SHARED) return undefined;
  // A take that stops short leaves words such as "to" over.
  tail.earlier = weighty(tail.earlier);
  // "Today" may move from one end to the other.
  if (!cancel(head.earlier, tail.later)) cancel(tail.earlier, head.later);
  for (const { earlier, later } of slots) cancel(earlier, later);

  const isSwap = ({ earlier, later }: Slot): boolean =>
    earlier.length > 0 && later.length > 0 && weighty([...earlier, ...later]).length > 0;
  // Without its first word, the later one is an echo: "It is a big problem. A big problem."
  if (slots.some(isSwap) || weighty(head.earlier).length > 0) return undefined;
  const lost = weighty(slots.flatMap(({ earlier }) => earlier));
  const added = weighty(slots.flatMap(({ later }) => later));
  const isDecisive = ({ token, text }: Term): boolean =>
    token.isName || lexicon.decisive.has(text) || lexicon.number.test(text);
  // A finished take is compared with the whole of the later one. Any other may go on as it likes.
  const goesOn = take.at(-1)?.mark === "sentence" ? [] : weighty(tail.later);
  const changes = [...lost, ...added.filter((term) => !goesOn.includes(term))];
  const needed = lost.length > 0 ? 4 * lost.length + changes.length - lost.length : 2 * changes.length;
  return pairs.length >= needed && !changes.some(isDecisive) ? pairs : undefined;
}

/** Joins two terms where the other take has them as one, since a model may write "to day" for "today". */
function compounded(terms: readonly Term[], other: readonly Term[]): Term[] {
  const words = new Map(other.map((term) => [term.text, term]));
  const joined: Term[] = [];
  for (const term of terms) {
    const previous = joined.at(-1);
    const whole = previous && words.get(previous.text + term.text);
    if (previous && whole) joined.splice(-1, 1, { ...whole, token: previous.token });
    else joined.push(term);
  }
  return joined;
}

/** There is a slot before each pair, and one that runs from the last pair to the end of its sentence. */
function aligned(earlier: readonly Term[], later: readonly Term[]): { pairs: Pair[]; slots: Slot[] } {
  const [pairs, slots]: [Pair[], Slot[]] = [[], []];
  let unmatched: Term[] = [];
  let rest = later;
  for (const term of earlier) {
    const near = term.isLight ? [] : weighty(rest).slice(0, LONGEST_INSERTION + 1);
    const match = near.find(({ text }) => text === term.text);
    if (!match) {
      unmatched.push(term);
      continue;
    }
    pairs.push([term.token, match.token]);
    slots.push({ earlier: unmatched, later: rest.slice(0, rest.indexOf(match)) });
    [unmatched, rest] = [[], rest.slice(rest.indexOf(match) + 1)];
  }
  const closing = [pairs.at(-1)?.[1], ...rest.map(({ token }) => token)].find(
    (token) => token?.mark === "sentence",
  );
  const left = rest.filter(({ token }) => token.index <= (closing?.index ?? Infinity));
  return { pairs, slots: [...slots, { earlier: unmatched, later: left }] };
}

/** Takes the terms that two lists share out of both. True if one of them was not light. */
function cancel(these: Term[], those: Term[]): boolean {
  const shared = these.filter((term) => {
    const at = those.findIndex(({ text }) => text === term.text);
    return at >= 0 && those.splice(at, 1);
  });
  for (const term of shared) these.splice(these.indexOf(term), 1);
  return weighty(shared).length > 0;
}
