import type Database from "better-sqlite3";
import { Failure } from "../core/problem.ts";
import type { Transcript, Word } from "../core/speech.ts";
import type { Source } from "../media/source.ts";

/** A transcript whose words have indices, starting at `firstWord`, that never come to mean other words. */
export interface StoredTranscript extends Transcript {
  id: number;
  /** Goes up with each correction. */
  edition: number;
  firstWord: number;
  /** What made it. */
  model: string;
  hints: string;
}

type Head = Omit<StoredTranscript, "words">;

const HEAD = "SELECT id, edition, language, first_word AS firstWord, model, hints FROM transcripts";
const OF_SOURCE = "fingerprint = :fingerprint AND stream = :stream";
const HOLDING = ":index >= first_word AND :index < first_word + word_count";
/** About 50 hours of speech. */
const MOST_WORDS_IN_MEMORY = 500_000;

export class TranscriptStore {
  readonly #database: () => Database.Database;
  readonly #parsed = new Map<number, StoredTranscript>();
  #parsedWords = 0;

  constructor(database: () => Database.Database) {
    this.#database = database;
  }

  /** The transcript that was last chosen for a source. */
  current(source: Source): StoredTranscript | undefined {
    return this.#find(`${OF_SOURCE} ORDER BY chosen DESC`, keyOf(source));
  }

  /** Makes a transcript the source's current one. If it is new, its indices follow all that were given out. */
  choose(source: Source, made: { model: string; hints: string }, transcript: Transcript): StoredTranscript {
    const database = this.#database();
    const values = { ...keyOf(source), ...made, path: source.path };
    const latest = "(SELECT coalesce(max(chosen), 0) + 1 FROM transcripts)";
    const store = (): void => {
      const update = `UPDATE transcripts SET chosen = ${latest} WHERE ${OF_SOURCE} AND model = :model AND hints = :hints`;
      if (database.prepare(update).run(values).changes > 0) return;
      database
        .prepare(
          `INSERT INTO transcripts
           SELECT NULL, :fingerprint, :stream, :path, :model, :hints, :language,
             coalesce(max(first_word + word_count), 0), :count, ${latest}, 0, :words
           FROM transcripts WHERE fingerprint = :fingerprint OR path = :path`,
        )
        .run({
          ...values,
          language: transcript.language,
          count: transcript.words.length,
          words: JSON.stringify(transcript.words),
        });
    };
    database.transaction(store).immediate();
    const chosen = this.current(source);
    if (!chosen) throw new Error("The transcript was not stored");
    return chosen;
  }

  /** The transcript that an index comes from, which need not be the current one. */
  holding(source: Source, index: number): StoredTranscript {
    const values = { ...keyOf(source), path: source.path, index };
    const found = this.#find(`fingerprint = :fingerprint AND ${HOLDING}`, values);
    if (found) return found;
    if (this.#find(`path = :path AND ${HOLDING}`, values)) {
      const message = `${source.path} has changed since word ${index} was transcribed. Call get_transcript for its new words.`;
      throw new Failure("source_changed", message, { value: index });
    }
    const { firstWord = 0, words = [] } = this.current(source) ?? {};
    const limit = firstWord + words.length - 1;
    const known = words.length > 0 ? `Its words are ${firstWord} to ${limit}` : "It has no words";
    throw new Failure(
      "word_out_of_range",
      `${source.path} has no word ${index}. ${known}; see get_transcript.`,
      { value: index, limit },
    );
  }

  /** Changes the words of a transcript in one step. `change` must keep their number and order. */
  correct(id: number, change: (words: Word[]) => Word[]): void {
    const database = this.#database();
    const update = (): void => {
      const words = change(structuredClone(this.#find("id = :id", { id })?.words ?? []));
      database
        .prepare("UPDATE transcripts SET words = ?, edition = edition + 1 WHERE id = ?")
        .run(JSON.stringify(words), id);
    };
    database.transaction(update).immediate();
  }

  #find(condition: string, values: object): StoredTranscript | undefined {
    const database = this.#database();
    const head = database.prepare<[object], Head>(`${HEAD} WHERE ${condition}`).get(values);
    if (!head) return undefined;
    const parsed = this.#parsed.get(head.id);
    if (parsed?.edition === head.edition) return parsed;
    const text = database
      .prepare<[number], string>("SELECT words FROM transcripts WHERE id = ?")
      .pluck()
      .get(head.id);
    const transcript: StoredTranscript = { ...head, words: JSON.parse(text ?? "[]") };
    if (this.#parsedWords > MOST_WORDS_IN_MEMORY) {
      this.#parsed.clear();
      this.#parsedWords = 0;
    }
    this.#parsed.set(head.id, transcript);
    this.#parsedWords += transcript.words.length;
    return transcript;
  }
}

function keyOf(source: Source): { fingerprint: string; stream: number } {
  return { fingerprint: source.fingerprint, stream: source.sound?.stream ?? -1 };
}
