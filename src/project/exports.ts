import type Database from "better-sqlite3";

/** The length of each export, which turns its job's progress into frames for any server. */
export class ExportStore {
  readonly #database: () => Database.Database;

  constructor(database: () => Database.Database) {
    this.#database = database;
  }

  record(jobId: string, frames: number): void {
    this.#database()
      .prepare("INSERT OR IGNORE INTO exports SELECT id, ? FROM jobs WHERE id = ?")
      .run(frames, jobId);
  }

  frames(jobId: string): number | undefined {
    const query = "SELECT frames FROM exports WHERE job_id = ?";
    return this.#database().prepare<[string], number>(query).pluck().get(jobId);
  }
}
