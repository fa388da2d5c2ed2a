import type Database from "better-sqlite3";
import { EMPTY_TIMELINE, type StoredTimeline } from "../timeline/stored.ts";

export const UNDOABLE_CHANGES = 50;

export interface Version {
  revision: number;
  timeline: StoredTimeline;
}

export interface Change {
  /** Milliseconds since 1970. */
  madeAt: number;
  summary: string;
  undone: boolean;
}

interface Head {
  revision: number;
  /** The change that left the timeline as it is; 0 before the first. */
  position: number;
}

/** The timeline, and its last changes. Every change, undo and redo raises the revision. */
export class History {
  readonly #database: () => Database.Database;

  constructor(database: () => Database.Database) {
    this.#database = database;
  }

  current(): Version {
    const query = "SELECT revision, timeline FROM head LEFT JOIN changes USING (position)";
    const row = this.#database().prepare<[], { revision: number; timeline: string | null }>(query).get();
    return {
      revision: row?.revision ?? 0,
      timeline: row?.timeline ? JSON.parse(row.timeline) : EMPTY_TIMELINE,
    };
  }

  /** Stores the timeline that follows revision `base`. False, with nothing changed, if another came first. */
  commit(base: number, timeline: StoredTimeline, summary: string): boolean {
    const database = this.#database();
    const append = (): boolean => {
      const { revision, position } = this.#head();
      if (revision !== base) return false;
      // One more is kept than can be undone: it is what the last undo goes back to.
      database
        .prepare("DELETE FROM changes WHERE position > ? OR position <= ?")
        .run(position, position - UNDOABLE_CHANGES);
      database
        .prepare("INSERT INTO changes VALUES (?, ?, ?, ?)")
        .run(position + 1, Date.now(), summary, JSON.stringify(timeline));
      this.#moveTo(position + 1);
      return true;
    };
    return database.transaction(append).immediate();
  }

  /** The changes that can be undone or redone, oldest first. */
  changes(): Change[] {
    const query = `SELECT made_at AS madeAt, summary, position > (SELECT position FROM head) AS undone
      FROM changes ORDER BY position DESC LIMIT ?`;
    return this.#database()
      .prepare<[number], Omit<Change, "undone"> & { undone: number }>(query)
      .all(UNDOABLE_CHANGES)
      .map((row) => ({ ...row, undone: row.undone === 1 }))
      .reverse();
  }

  /** Takes back the last change, or makes the first undone one again. Undefined if there is none. */
  step(direction: "undo" | "redo"): { revision: number; summary: string } | undefined {
    const move = (): ReturnType<History["step"]> => {
      const changes = this.changes();
      const isUndo = direction === "undo";
      const change = isUndo
        ? changes.findLast(({ undone }) => !undone)
        : changes.find(({ undone }) => undone);
      if (!change) return undefined;
      this.#moveTo(this.#head().position + (isUndo ? -1 : 1));
      return { revision: this.#head().revision, summary: change.summary };
    };
    return this.#database().transaction(move).immediate();
  }

  #head(): Head {
    return this.#database().prepare<[], Head>("SELECT * FROM head").get() ?? { revision: 0, position: 0 };
  }

  #moveTo(position: number): void {
    this.#database().prepare("UPDATE head SET revision = revision + 1, position = ?").run(position);
  }
}
