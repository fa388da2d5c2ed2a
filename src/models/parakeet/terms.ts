/** The user's names and terms, as the tokens that spell them. A term may be spelt by any tokens that add up to it. */
export class Terms {
  /** For each beginning of a term, the tokens that carry it on, with the beginning that each leads to. */
  readonly #steps = new Map<string, Map<number, string>>();
  readonly #whole = new Set<string>();

  /** `pieces` is the text of each token. */
  constructor(terms: readonly string[], pieces: readonly string[]) {
    const tokens = new Map(pieces.map((piece, token) => [piece, token]));
    for (const term of terms) {
      const text = ` ${term.normalize("NFKC").replaceAll(/\s+/g, " ").replaceAll("’", "'")}`;
      this.#whole.add(text);
      for (let from = 0; from < text.length; from++) {
        const steps = this.#steps.get(text.slice(0, from)) ?? new Map<number, string>();
        this.#steps.set(text.slice(0, from), steps);
        for (let to = from + 1; to <= text.length; to++) {
          const token = tokens.get(text.slice(from, to));
          if (token !== undefined) steps.set(token, text.slice(0, to));
        }
      }
    }
  }

  /** The tokens that carry on from a term's beginning, each with the beginning that it makes. */
  stepsFrom(begun: string): ReadonlyMap<number, string> {
    return this.#steps.get(begun) ?? new Map();
  }

  isWhole(begun: string): boolean {
    return this.#whole.has(begun);
  }
}
