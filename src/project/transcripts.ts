import type Database from "better-sqlite3";
import { Failure } from "../core/problem.ts";
import type { Transcript } from "../core/speech.ts";
import type { Source } from "../media/source.ts";
import { type Correction, corrected, withLater } from "./corrections.ts";

/** A transcript whose words have indices, starting at `firstWord`, that never come to mean other words. */
export interface StoredTranscript extends Transcript {
  id: number;
  /** Goes up with each correction. */
  edition: number;
  /** What has been respelt in `words`. Null if that was not recorded, as in format 1. */
  corrections: Correction[] | null;
  firstWord: number;
  /** What made it. */
  model: string;
  hints: string;
}

type Head = Omit<StoredTranscript, "words" | "corrections">;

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
    return this.#find(`${OF_SOURCE} ORDER BY chosen DESC`, soundKeyOf(source));
  }

  /** The transcript that a new one would replace. For a stereo pair of tracks, that may be the left one's. */
  predecessor(source: Source): StoredTranscript | undefined {
    const left = { fingerprint: source.fingerprint, stream: source.sound?.streams[0] ?? -1 };
    return this.current(source) ?? this.#find(`${OF_SOURCE} ORDER BY chosen DESC`, left);
  }

  /** Changes whenever another transcript is chosen for a sound, or its words are corrected. */
  editionOf({ fingerprint, stream }: { fingerprint: string; stream: number }): string {
    const query = `${HEAD} WHERE ${OF_SOURCE} ORDER BY chosen DESC`;
    const head = this.#database().prepare<[object], Head>(query).get({ fingerprint, stream });
    return `${head?.id}.${head?.edition}`;
  }

  /**
   * Makes a transcript the source's current one, with the corrections of the one before carried over by time.
   * If it is new, its indices follow all that were given out.
   */
  choose(
    source: Source,
    made: { model: string; hints: string },
    transcript: Transcript & Partial<Pick<StoredTranscript, "corrections">>,
  ): StoredTranscript {
    const database = this.#database();
    const values = { ...soundKeyOf(source), ...made, path: source.path };
    const latest = "(SELECT coalesce(max(chosen), 0) + 1 FROM transcripts)";
    const store = (): void => {
      const update = `UPDATE transcripts SET chosen = ${latest} WHERE ${OF_SOURCE} AND model = :model AND hints = :hints`;
      if (database.prepare(update).run(values).changes > 0) return;
      database
        .prepare(
          `INSERT INTO transcripts
           SELECT NULL, :fingerprint, :stream, :path, :model, :hints, :language,
             coalesce(max(first_word + word_count), 0), :count, ${latest}, 0, :words, :corrections
           FROM transcripts WHERE fingerprint = :fingerprint OR path = :path`,
        )
        .run({
          ...values,
          language: transcript.language,
          count: transcript.words.length,
          words: JSON.stringify(transcript.words),
          corrections: JSON.stringify(transcript.corrections === undefined ? [] : transcript.corrections),
        });
    };
    const replace = (): StoredTranscript => {
      const earlier = this.predecessor(source);
      store();
      const chosen = this.current(source);
      if (!chosen) throw new Error("The transcript was not stored");
      return earlier?.id === chosen.id ? chosen : this.correct(chosen.id, earlier?.corrections ?? []);
    };
    return database.transaction(replace).immediate();
  }

  /** The transcript that an index comes from, which need not be the current one. */
  holding(source: Source, index: number): StoredTranscript {
    const values = { ...soundKeyOf(source), path: source.path, index };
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

  /** Respells words in one step. Their number, order and times stay. */
  correct(id: number, corrections: readonly Correction[]): StoredTranscript {
    const database = this.#database();
    const update = (): StoredTranscript => {
      const known = this.#find("id = :id", { id });
      if (!known) throw new Error(`There is no transcript ${id}`);
      if (corrections.length === 0) return known;
      const words = corrected(known.words, corrections);
      const all = known.corrections && withLater(known.corrections, corrections);
      database
        .prepare("UPDATE transcripts SET words = ?, corrections = ?, edition = edition + 1 WHERE id = ?")
        .run(JSON.stringify(words), JSON.stringify(all), id);
      return { ...known, words, corrections: all, edition: known.edition + 1 };
    };
    return database.transaction(update).immediate();
  }

  #find(condition: string, values: object): StoredTranscript | undefined {
    const database = this.#database();
    const head = database.prepare<[object], Head>(`${HEAD} WHERE ${condition}`).get(values);
    if (!head) return undefined;
    const parsed = this.#parsed.get(head.id);
    if (parsed?.edition === head.edition) return parsed;
    const query = "SELECT words, corrections FROM transcripts WHERE id = ?";
    const { words = "[]", corrections = "[]" } =
      database.prepare<[number], { words: string; corrections: string }>(query).get(head.id) ?? {};
    const transcript = { ...head, words: JSON.parse(words), corrections: JSON.parse(corrections) };
    if (this.#parsedWords > MOST_WORDS_IN_MEMORY) {
      this.#parsed.clear();
      this.#parsedWords = 0;
    }
    this.#parsed.set(head.id, transcript);
    this.#parsedWords += transcript.words.length;
    return transcript;
  }
}

export function soundKeyOf(source: Source): { fingerprint: string; stream: number } {
  return { fingerprint: source.fingerprint, stream: source.sound?.stream ?? -1 };
}
