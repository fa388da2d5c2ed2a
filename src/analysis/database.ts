import Database from "better-sqlite3";

/** Opens a store that several servers may share. `FULL` makes each commit survive a power cut. */
export function openDatabase(path: string, synchronous: "NORMAL" | "FULL"): Database.Database {
  const database = new Database(path, { timeout: 10_000 });
  try {
    database.pragma("auto_vacuum = INCREMENTAL");
    database.pragma("journal_mode = WAL");
    database.pragma(`synchronous = ${synchronous}`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
