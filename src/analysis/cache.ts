import { mkdirSync, rmSync } from "node:fs";
import { link, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import type Database from "better-sqlite3";
import { digest } from "../core/digest.ts";
import { systemCode } from "../core/problem.ts";
import { SharedWork } from "../core/shared-work.ts";
import type { Task } from "../core/task.ts";
import { withTemporary } from "../media/children.ts";
import { openDatabase } from "./database.ts";
import { hashFile } from "./hash-file.ts";

/** Names a result by all that decides it: content, settings, and a version to raise when the code changes. */
export type Key = readonly unknown[];

const TABLES = `
  CREATE TABLE IF NOT EXISTS entries (
    key TEXT PRIMARY KEY, bytes INTEGER NOT NULL, used_at INTEGER NOT NULL,
    checksum INTEGER NOT NULL, value BLOB NOT NULL);
  CREATE INDEX IF NOT EXISTS entries_by_use ON entries (used_at, bytes, key);`;

/** A read refreshes an entry's age at most this often, which keeps most reads from being writes. */
const TOUCH_MILLISECONDS = 60_000;

/** Results that can be made again. It keeps to its size, may be deleted at any time, and mends itself. */
export class Cache {
  readonly #folder: string;
  readonly #maxBytes: number;
  readonly #making = new SharedWork();
  #database: Database.Database | undefined;

  constructor(folder: string, maxBytes: number) {
    this.#folder = folder;
    this.#maxBytes = maxBytes;
  }

  get<T>(key: Key): T | undefined {
    const name = digest(key);
    return this.#use((database) => {
      const row = database
        .prepare<[string], { value: Buffer; checksum: number; used_at: number }>(
          "SELECT value, checksum, used_at FROM entries WHERE key = ?",
        )
        .get(name);
      if (!row || crc32(row.value) !== row.checksum) return undefined;
      if (Date.now() - row.used_at > TOUCH_MILLISECONDS) {
        database.prepare("UPDATE entries SET used_at = ? WHERE key = ?").run(Date.now(), name);
      }
      return deserialize(row.value);
    });
  }

  /** Stores any plain data, buffers and typed arrays included. */
  set(key: Key, value: unknown, fileBytes = 0): void {
    const bytes = serialize(value);
    this.#use((database) => {
      database
        .prepare("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)")
        .run(digest(key), bytes.length + fileBytes, Date.now(), crc32(bytes), bytes);
      this.#evict(database, this.#maxBytes);
    });
  }

  /** The stored result, or else a new one. Callers that ask at once share one run of `make`. */
  async remember<T>(key: Key, task: Task, make: (task: Task) => Promise<T>): Promise<T> {
    const stored = this.get<T>(key);
    if (stored !== undefined) return stored;
    return this.#making.join(digest(key), task, async (shared) => {
      const made = await make(shared);
      this.set(key, made);
      return made;
    });
  }

  /**
   * Puts a stored file at `path`, in a scratch folder, or has `make` write it there and stores it.
   * The two are links to one file, so eviction cannot take it from the caller.
   */
  async rememberFile<T>(
    key: Key,
    path: string,
    make: () => Promise<T>,
  ): Promise<{ value: T; stored: boolean }> {
    const stored = this.#filePath(digest(key));
    const expected = this.get<{ hash: string; value: T }>(key);
    if (expected !== undefined) {
      const found = await link(stored, path).then(
        () => hashFile(path),
        () => undefined,
      );
      if (found?.hash === expected.hash) return { value: expected.value, stored: true };
      await rm(path, { force: true });
    }
    const value = await make();
    const { hash, bytes } = await hashFile(path);
    this.set(key, { hash, value }, bytes);
    await mkdir(join(this.#folder, "files"), { recursive: true });
    await rm(stored, { force: true });
    // Another render may have stored its own in between; the hash tells them apart.
    if (bytes <= this.#maxBytes) await link(path, stored).catch(() => {});
    return { value, stored: false };
  }

  /** Runs `work` with an empty folder that is removed afterwards. */
  withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = join(this.#folder, "scratch", crypto.randomUUID());
    return withTemporary(folder, async () => {
      await mkdir(folder, { recursive: true });
      return work(folder);
    });
  }

  usage(): { folder: string; entries: number; bytes: number; maxBytes: number } {
    return { folder: this.#folder, ...this.#use(totals), maxBytes: this.#maxBytes };
  }

  clear(): void {
    this.#use((database) => this.#evict(database, 0));
  }

  #filePath(name: string): string {
    return join(this.#folder, "files", name);
  }

  /** Drops the least recently used entries until the rest fit. */
  #evict(database: Database.Database, maxBytes: number): void {
    if (totals(database).bytes <= maxBytes) return;
    const evicted = database
      .prepare<[number], { key: string }>(
        `DELETE FROM entries WHERE key IN (
           SELECT key FROM (SELECT key, sum(bytes) OVER (ORDER BY used_at DESC, key) AS kept FROM entries)
           WHERE kept > ?) RETURNING key`,
      )
      .all(maxBytes);
    for (const { key } of evicted) rmSync(this.#filePath(key), { force: true });
    database.pragma("incremental_vacuum");
  }

  #use<T>(work: (database: Database.Database) => T): T {
    try {
      return work(this.#open());
    } catch (error) {
      if (!/^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT_READ)/.test(systemCode(error) ?? "")) throw error;
      this.#database?.close();
      this.#database = undefined;
      for (const name of ["cache.sqlite", "cache.sqlite-wal", "cache.sqlite-shm", "files"]) {
        rmSync(join(this.#folder, name), { recursive: true, force: true });
      }
      return work(this.#open());
    }
  }

  #open(): Database.Database {
    if (this.#database) return this.#database;
    mkdirSync(this.#folder, { recursive: true });
    this.#database = openDatabase(join(this.#folder, "cache.sqlite"), "NORMAL");
    return this.#database.exec(TABLES);
  }
}

function totals(database: Database.Database): { entries: number; bytes: number } {
  const query = "SELECT count(*) AS entries, total(bytes) AS bytes FROM entries";
  return database.prepare<[], { entries: number; bytes: number }>(query).get() ?? { entries: 0, bytes: 0 };
}
