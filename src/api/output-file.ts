import { randomBytes } from "node:crypto";
import { type BigIntStats, existsSync, renameSync, statSync } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import type { Library } from "../catalog/library.ts";
import { Failure, messageOf, problemOf } from "../core/problem.ts";
import { stampOf } from "../media/unchanged.ts";
import { withTemporary } from "../runtime/children.ts";
import type { Session } from "./session.ts";

/** Suffixes to replace. Anything else after a dot, such as the "v2" of "cut.v2", is part of the name. */
const SUFFIX = /^\.([a-z]{2,4}|mp[234]|m4[av]|3gp|m2ts|fcpxml)$/i;
/** On every usual file system. */
const LONGEST_NAME_BYTES = 255;

/** A file that a call is to write. No source is ever replaced, and no other file without leave. */
export class OutputFile {
  readonly path: string;
  readonly #session: Session;
  readonly #library: Library;
  readonly #overwrite: boolean;

  private constructor(session: Session, library: Library, path: string, overwrite: boolean) {
    this.#session = session;
    this.#library = library;
    this.path = path;
    this.#overwrite = overwrite;
  }

  /** Gives a typed path its `suffix`, such as ".mp4". Call it once the library has opened every input. */
  static async at(
    session: Session,
    library: Library,
    typed: string,
    suffix: string,
    overwrite = false,
  ): Promise<OutputFile> {
    const asked = await library.shelves.locate(typed).catch(aboutOutput);
    if (/[\\/]["']?\s*$/.test(typed) || stateOf(asked)?.isDirectory()) throw namesFolder(asked);
    const stem = SUFFIX.test(extname(asked)) ? asked.slice(0, -extname(asked).length) : asked;
    const file = new OutputFile(session, library, await library.shelves.locate(stem + suffix), overwrite);
    // Where case matters, "clip.MP4" and "clip.mp4" are two files, but whoever names the first means the source.
    if (asked.toLowerCase() === file.path.toLowerCase()) file.#refuseSource(asked);
    file.#check();
    return file;
  }

  /** Has `make` write a temporary file beside the path, which takes the path only when it is whole. */
  async write<T>(make: (temporary: string) => Promise<T>): Promise<T> {
    const folder = dirname(this.path);
    const temporary = join(folder, `.reelwright-${randomBytes(6).toString("hex")}.part`);
    try {
      await mkdir(folder, { recursive: true });
      // Trying it now saves rendering for an hour first.
      await (await open(temporary, "wx")).close();
    } catch (error) {
      if (problemOf(error).code === "disk_full") throw error;
      throw unwritable(
        this.path,
        `cannot be written (${messageOf(error)}). Choose a folder that this user may write to.`,
      );
    }
    return withTemporary(temporary, async () => {
      const made = await make(temporary);
      const written = await open(temporary, "r+");
      await written.sync().finally(() => written.close());
      await this.#library.confirmUnchanged();
      this.#library.task.signal.throwIfAborted();
      this.#check();
      renameSync(temporary, this.path);
      this.#session.outputs.set(this.path, stampOf(statSync(this.path, { bigint: true })));
      return made;
    });
  }

  #check(): void {
    if (Buffer.byteLength(basename(this.path)) > LONGEST_NAME_BYTES)
      throw unwritable(this.path, "has too long a name. Shorten it.");
    const existing = stateOf(this.path);
    if (!existing) return;
    if (existing.isDirectory()) throw namesFolder(this.path);
    this.#refuseSource(this.path);
    if (existing.isFile() && (this.#overwrite || this.#isOwn(this.path))) return;
    const message = `${this.path} already exists. Choose another name, or pass overwrite: true to replace it.`;
    throw new Failure("output_exists", message, { field: "output_path", value: this.path });
  }

  /** An input of this call, or the project's footage, under any name or link. */
  #refuseSource(path: string): void {
    const target = stateOf(path);
    if (!target) return;
    // An agent may analyse its own render to check it, and then render again.
    const footage = this.#isOwn(path) ? [] : this.#library.shelves.project.sourcePaths();
    const source = [...this.#library.inputs, ...footage].find((other) => {
      const state = stateOf(other);
      return state?.dev === target.dev && state.ino === target.ino;
    });
    if (source === undefined) return;
    const message = `${path} is the source ${source}, and a source is never replaced. Choose another name.`;
    throw new Failure("output_is_source", message, { field: "output_path", value: path });
  }

  #isOwn(path: string): boolean {
    const state = stateOf(path);
    return state !== undefined && this.#session.outputs.get(path) === stampOf(state);
  }
}

function stateOf(path: string): BigIntStats | undefined {
  return existsSync(path) ? statSync(path, { bigint: true }) : undefined;
}

function namesFolder(path: string): Failure {
  return unwritable(path, "is a folder. Add a file name.");
}

function unwritable(path: string, cause: string): Failure {
  return new Failure("output_unwritable", `${path} ${cause}`, { field: "output_path", value: path });
}

/** What is no local path is refused as a source, unless it is said otherwise. */
function aboutOutput(error: unknown): never {
  if (!(error instanceof Failure) || error.problem.code !== "source_unreadable") throw error;
  throw unwritable(String(error.problem.value), "is not a path on this machine. Name a local file.");
}
