import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type Database from "better-sqlite3";
import { once } from "../core/memo.ts";
import { Failure, messageOf, systemCode } from "../core/problem.ts";
import { openDatabase } from "../runtime/database.ts";
import { AssetStore } from "./assets.ts";
import { ExportStore } from "./exports.ts";
import { FootageStore } from "./footage.ts";
import { History } from "./history.ts";
import { JobStore } from "./job-store.ts";
import { MIGRATIONS } from "./schema.ts";
import { TranscriptStore } from "./transcripts.ts";

/** The user's data: whatever was made, or shown to an agent, that must keep its meaning. Opens on first use. */
export class Project {
  readonly folder: string;
  /** Where the store and other files of ours are. */
  readonly ownFolder: string;
  readonly database: () => Database.Database = once(() => open(this.ownFolder));
  readonly footage = new FootageStore(this.database);
  readonly transcripts = new TranscriptStore(this.database);
  readonly jobs = new JobStore(this.database);
  readonly assets = new AssetStore(this.database);
  readonly history = new History(this.database);
  readonly exports = new ExportStore(this.database);

  constructor(folder: string) {
    this.folder = folder;
    this.ownFolder = join(folder, ".reelwright");
  }

  /** Every file that the project depends on. */
  sourcePaths(): string[] {
    const query = "SELECT path FROM footage UNION SELECT path FROM assets";
    return this.database().prepare<[], string>(query).pluck().all();
  }

  /** Makes all of the changes in `work`, or none, while no other server can write. */
  atomically<T>(work: () => T): T {
    return this.database().transaction(work).immediate();
  }
}

function open(folder: string): Database.Database {
  const path = join(folder, "project.sqlite");
  mkdirSync(folder, { recursive: true });
  try {
    const database = openDatabase(path, "FULL");
    database.transaction(() => migrate(database, path)).immediate();
    return database;
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(systemCode(error) ?? "")) throw error;
    const message = `The project store ${path} is damaged. Restore it from a backup, or move it away to start afresh.`;
    throw new Failure("project_damaged", message, { value: path, detail: messageOf(error) });
  }
}

function migrate(database: Database.Database, path: string): void {
  const version = Number(database.pragma("user_version", { simple: true }));
  if (version > MIGRATIONS.length) {
    throw new Failure("project_too_new", `${path} was written by a later Reelwright. Upgrade to open it.`, {
      value: version,
      limit: MIGRATIONS.length,
    });
  }
  for (const migration of MIGRATIONS.slice(version)) database.exec(migration);
  if (version < MIGRATIONS.length) database.pragma(`user_version = ${MIGRATIONS.length}`);
}
