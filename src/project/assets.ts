import { existsSync } from "node:fs";
import type Database from "better-sqlite3";
import { digest } from "../core/digest.ts";
import { roundTo } from "../core/numbers.ts";
import { isStill, type Source } from "../media/source.ts";

/** A file that the project uses, known by its content. */
export interface Asset {
  id: string;
  path: string;
  fingerprint: string;
  kind: "video" | "image" | "audio";
  /** 0 for an image. */
  duration: number;
  bin: string | null;
  tags: string[];
}

type Row = Omit<Asset, "tags"> & { tags: string };

export class AssetStore {
  readonly #database: () => Database.Database;

  constructor(database: () => Database.Database) {
    this.#database = database;
  }

  /** In the order of their import. */
  all(): Asset[] {
    return this.#select("ORDER BY rowid");
  }

  get(id: string): Asset | undefined {
    return this.#select("WHERE id = ?", id)[0];
  }

  /** The asset that a source is, or would be once saved. One whose file has gone is found by its content. */
  assetFor(source: Source): Asset {
    const copies = this.#select("WHERE fingerprint = ?", source.fingerprint);
    const known =
      copies.find(({ path }) => path === source.path) ?? copies.find(({ path }) => !existsSync(path));
    return { id: this.#freeId(source), bin: null, tags: [], ...known, ...fileOf(source) };
  }

  save(asset: Asset): void {
    this.#database()
      .prepare(
        `INSERT INTO assets VALUES (:id, :path, :fingerprint, :kind, :duration, :bin, :tags)
         ON CONFLICT DO UPDATE SET path = :path, fingerprint = :fingerprint, kind = :kind,
           duration = :duration, bin = :bin, tags = :tags`,
      )
      .run({ ...asset, tags: JSON.stringify(asset.tags) });
    if (asset.bin !== null) this.addBin(asset.bin);
  }

  bins(): string[] {
    return this.#database().prepare<[], string>("SELECT name FROM bins ORDER BY name").pluck().all();
  }

  addBin(name: string): void {
    this.#database().prepare("INSERT OR IGNORE INTO bins VALUES (?)").run(name);
  }

  /** Made from the file, so that a batch can name an asset before it is saved. */
  #freeId({ path, fingerprint }: Source): string {
    for (let attempt = 0; ; attempt++) {
      const id = `asset_${digest([path, fingerprint, attempt]).slice(0, 8)}`;
      if (!this.get(id)) return id;
    }
  }

  #select(condition: string, ...values: string[]): Asset[] {
    return this.#database()
      .prepare<string[], Row>(`SELECT * FROM assets ${condition}`)
      .all(...values)
      .map((row) => ({ ...row, tags: JSON.parse(row.tags) }));
  }
}

/** What an asset records of its file. */
export function fileOf(source: Source): Pick<Asset, "path" | "fingerprint" | "kind" | "duration"> {
  const kind = isStill(source) ? "image" : source.picture ? "video" : "audio";
  return { path: source.path, fingerprint: source.fingerprint, kind, duration: roundTo(source.duration, 3) };
}
