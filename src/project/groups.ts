import { isAbsolute } from "node:path";
import type Database from "better-sqlite3";
import { type Group, groupMedia } from "../media/group.ts";
import type { Source } from "../media/source.ts";

/** A member's file, as the project names it. */
export interface MemberAsset {
  readonly asset: string;
  /** Which of its sound tracks was lined up, if it has several. */
  readonly track?: number | undefined;
}

export interface StoredGroup extends Group<MemberAsset> {
  readonly name: string;
  readonly fingerprint: string;
}

/** Wherever a source's path is held, a file has its whole path and a group has its name. */
export function namesGroup(path: string): boolean {
  return !isAbsolute(path);
}

/** A group as a source, given its members' files. */
export function groupSource({ name, fingerprint }: StoredGroup, group: Group): Source {
  return { ...groupMedia(group), path: name, fingerprint, stamp: "", linkedFiles: [] };
}

export class GroupStore {
  readonly #database: () => Database.Database;

  constructor(database: () => Database.Database) {
    this.#database = database;
  }

  get(name: string): StoredGroup | undefined {
    const query = "SELECT fingerprint, content FROM groups WHERE name = ?";
    const row = this.#database().prepare<[string], { fingerprint: string; content: string }>(query).get(name);
    return row && { ...JSON.parse(row.content), name, fingerprint: row.fingerprint };
  }

  has(name: string): boolean {
    return this.#database().prepare("SELECT 1 FROM groups WHERE name = ?").get(name) !== undefined;
  }

  save({ name, fingerprint, ...content }: StoredGroup): void {
    this.#database()
      .prepare("INSERT OR REPLACE INTO groups VALUES (?, ?, ?)")
      .run(name, fingerprint, JSON.stringify(content));
  }
}
