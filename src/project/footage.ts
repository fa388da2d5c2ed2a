import { existsSync } from "node:fs";
import { parse } from "node:path";
import type Database from "better-sqlite3";
import type { Shot } from "../analysis/shots/index.ts";
import type { Rate } from "../core/time.ts";
import type { Source } from "../media/source.ts";

/** An analysed file. Its label names this content and these scenes for good. */
export interface Footage {
  label: string;
  path: string;
  fingerprint: string;
  /** The chosen sound track, or null for the default one. */
  audioTrack: number | null;
}

/** Shots count frames at `rate`. */
export interface Scenes {
  rate: Rate;
  shots: Shot[];
}

const FOOTAGE = "SELECT label, path, fingerprint, audio_track AS audioTrack FROM footage";

export class FootageStore {
  readonly #database: () => Database.Database;

  constructor(database: () => Database.Database) {
    this.#database = database;
  }

  /** Records a source. A content keeps the scenes that it was first recorded with. */
  register(source: Source, shots: readonly Shot[], audioTrack: number | undefined): Footage {
    const database = this.#database();
    const { path, fingerprint } = source;
    const record = (): Footage => {
      const stem = parse(path).name;
      const same = this.withContent(fingerprint);
      const moved = same.find((footage) => parse(footage.path).name === stem && !existsSync(footage.path));
      const known = same.find((footage) => footage.path === path) ?? moved;
      const footage = {
        label: known?.label ?? this.#freeLabel(stem),
        path,
        fingerprint,
        audioTrack: audioTrack ?? known?.audioTrack ?? null,
      };
      database
        .prepare("INSERT OR IGNORE INTO scenes VALUES (?, ?, ?)")
        .run(fingerprint, JSON.stringify(source.rate), JSON.stringify(shots));
      database
        .prepare(
          `INSERT INTO footage VALUES (:label, :path, :fingerprint, :audioTrack, NULL)
           ON CONFLICT DO UPDATE SET path = :path, audio_track = :audioTrack`,
        )
        .run(footage);
      return footage;
    };
    return database.transaction(record).immediate();
  }

  scenes(fingerprint: string): Scenes | undefined {
    const query = "SELECT rate, shots FROM scenes WHERE fingerprint = ?";
    const row = this.#database().prepare<[string], { rate: string; shots: string }>(query).get(fingerprint);
    return row && { rate: JSON.parse(row.rate), shots: JSON.parse(row.shots) };
  }

  labelled(label: string): Footage | undefined {
    return this.#select("WHERE label = ?", label)[0];
  }

  /** Everything that was ever analysed at a path. */
  at(path: string): Footage[] {
    return this.#select("WHERE path = ?", path);
  }

  withContent(fingerprint: string): Footage[] {
    return this.#select("WHERE fingerprint = ?", fingerprint);
  }

  /** The working set of whichever server last analysed something. */
  lastWorkingSet(): Footage[] {
    return this.#select("WHERE working_position IS NOT NULL ORDER BY working_position");
  }

  saveWorkingSet(labels: readonly string[]): void {
    const update = "UPDATE footage SET working_position = (SELECT key FROM json_each(?) WHERE value = label)";
    this.#database().prepare(update).run(JSON.stringify(labels));
  }

  #freeLabel(stem: string): string {
    let label = stem;
    for (let copy = 2; this.labelled(label); copy++) label = `${stem}-${copy}`;
    return label;
  }

  #select(condition: string, ...values: string[]): Footage[] {
    return this.#database()
      .prepare<string[], Footage>(`${FOOTAGE} ${condition}`)
      .all(...values);
  }
}
