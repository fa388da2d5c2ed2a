import { isAbsolute } from "node:path";
import type Database from "better-sqlite3";
import { speakerName, type Turn } from "../core/speakers.ts";
import type { Mutable } from "../core/time.ts";
import { type Group, groupMedia } from "../media/group.ts";
import type { Source } from "../media/source.ts";
import type { StoredTranscript } from "./transcripts.ts";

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

/** A word after a longer pause starts a new turn. */
const LONGEST_PAUSE_SECONDS = 0.6;

/** A transcript's turns, with its speakers' names spelt as a group's members spell them. */
export function turnsIn({ words, speakers }: StoredTranscript, { members }: Group): Turn[] {
  const turns: Mutable<Turn>[] = [];
  for (const { start, end, speaker: id } of words) {
    if (id === undefined) continue;
    const speaker = asSpelt(speakerName(speakers, id), members);
    const last = turns.at(-1);
    if (last?.speaker === speaker && start - last.end <= LONGEST_PAUSE_SECONDS) last.end = end;
    else turns.push({ speaker, start, end });
  }
  return turns;
}

/** "Ana" and "ana" are one person, whose name is spelt as the first of some members has it. */
export function asSpelt(name: string, members: readonly { speaker: string | null }[]): string {
  return members.find(({ speaker }) => speaker?.toLowerCase() === name.toLowerCase())?.speaker ?? name;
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
