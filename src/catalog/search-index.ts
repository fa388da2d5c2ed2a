import Database from "better-sqlite3";
import { dot } from "../core/numbers.ts";
import { UNSPACED } from "../core/speech.ts";

/** A few sentences of speech, or a scene's caption. */
export interface Moment {
  scene_id: string;
  source: string;
  start: number;
  end: number;
  text: string;
  /** For speech: its word indices, both included. */
  first_word?: number;
  last_word?: number;
  /** For speech: the name, or else the id, of who says it. A query can hold it. */
  speaker?: string;
}

/** Below this, two texts have no more in common than any two. */
const LEAST_LIKENESS = 0.25;
/** What the best match by words adds to a likeness, and what holding the whole query adds on top. */
const WORDS_WEIGHT = 0.5;
const PHRASE_WEIGHT = 0.5;
const MOST_WORD_MATCHES = 200;

/** The words in which a request is wrapped: "find where she talks about …". */
const FILLING = new Set(
  `a an and are about at be by do does find for from he her his how i in is it me mention mentions of on or say
   says she show talk talks that the their they this to was we what when where which who with you`.split(
    /\s+/,
  ),
);

/** Ranks moments by their words (FTS5) and, if it has their vectors, by their meaning. */
export class SearchIndex {
  readonly #moments: readonly Moment[];
  readonly #vectors: readonly Float32Array[];
  readonly #words = new Database(":memory:");

  constructor(moments: readonly Moment[], vectors: readonly Float32Array[]) {
    this.#moments = moments;
    this.#vectors = vectors;
    this.#words.exec(
      "CREATE VIRTUAL TABLE moments USING fts5(text, content='', tokenize='porter unicode61 remove_diacritics 2')",
    );
    const insert = this.#words.prepare("INSERT INTO moments (rowid, text) VALUES (?, ?)");
    this.#words.transaction(() => {
      for (const [index, { speaker = "", text }] of moments.entries())
        insert.run(index, spaced(`${speaker} ${text}`));
    })();
  }

  search(query: string, vector: Float32Array | undefined, limit: number): Moment[] {
    const scores = this.#moments.map((_, index) => {
      const own = this.#vectors[index];
      const likeness = own && vector ? dot(own, vector) : 0;
      return likeness >= LEAST_LIKENESS ? likeness : 0;
    });
    const terms = query.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
    const telling = terms.filter((term) => !FILLING.has(term));
    const byWords = this.#matching((telling.length > 0 ? telling : terms).map(quoted).join(" OR "));
    for (const { index, rank } of byWords)
      scores[index] = (scores[index] ?? 0) + (WORDS_WEIGHT * rank) / (byWords[0]?.rank ?? rank);
    for (const { index } of this.#matching(quoted(terms.join(" "))))
      scores[index] = (scores[index] ?? 0) + PHRASE_WEIGHT;
    return this.#moments
      .map((moment, index) => ({ moment, score: scores[index] ?? 0 }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ moment }) => moment);
  }

  #matching(expression: string): { index: number; rank: number }[] {
    if (!expression) return [];
    const query = `SELECT rowid AS "index", rank FROM moments WHERE moments MATCH ? ORDER BY rank LIMIT ${MOST_WORD_MATCHES}`;
    return this.#words.prepare<[string], { index: number; rank: number }>(query).all(expression);
  }
}

/** As an FTS5 phrase, in which no word is an operator. The text holds no quotes. */
function quoted(text: string): string {
  return `"${spaced(text)}"`;
}

/** Scripts that have no spaces are matched character by character. */
function spaced(text: string): string {
  return text.replace(new RegExp(UNSPACED, "gu"), " $& ");
}
