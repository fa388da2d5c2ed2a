import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { Failure, messageOf, systemCode } from "../core/problem.ts";
import { type Task, unwatched } from "../core/task.ts";
import { findBinaries } from "../media/binaries.ts";
import { probeSource } from "../media/probe.ts";
import { type Media, type Source, unreadable } from "../media/source.ts";
import { findLinks } from "../media/svg-links.ts";
import { confirmUnchanged, type Stamped, stampOf } from "../media/unchanged.ts";
import { hashFile } from "../runtime/hash-file.ts";
import type { SourceFile } from "../runtime/procedure.ts";
import type { Runtime } from "../runtime/runtime.ts";

const PROBE_VERSION = 10;
const HASH_VERSION = 3;

/** Understands the file at an absolute path, once for each content. */
export async function openSource(runtime: Runtime, path: string, task: Task): Promise<Source> {
  const { notes, ...file } = await identify(runtime, path, task);
  const media = await runtime.cache.remember(
    ["probe", PROBE_VERSION, (await findBinaries()).version, file.fingerprint],
    unwatched(task.signal),
    ({ signal }) =>
      runtime.light(signal, () => probeSource(file, signal)).finally(() => confirmUnchanged(file)),
  );
  return { ...media, ...file, notes: [...media.notes, ...notes] };
}

/** A file's `fingerprint`. Its bytes are read again only when the file system says that they changed. */
export async function fingerprintOf(runtime: Runtime, path: string, task: Task): Promise<string> {
  return (await identify(runtime, path, task)).fingerprint;
}

/** The files that are read when a source plays. */
export function filesOf(source: Source): Source[] {
  return source.group?.members.map(({ file }) => file) ?? [source];
}

/** Checks a file that another machine opened against its hash. Gives the stamps that it has on this one. */
export async function confirmSource(
  runtime: Runtime,
  source: SourceFile,
  task: Task,
): Promise<Partial<Source>> {
  const { path } = source;
  const { fingerprint, stamp, linked = [] } = await identify(runtime, path, unwatched(task.signal));
  if (fingerprint === source.fingerprint) return { stamp, linked };
  const message = `${path} is not the same on a worker as on the server. If it has changed, call analyze_video on it again; otherwise check that both mount the same folder.`;
  throw new Failure("source_changed", message, { value: path });
}

/** What depends on where a file lies, and not only on its bytes. */
type Identity = Omit<Source, keyof Media> & Pick<Media, "notes">;

async function identify(runtime: Runtime, path: string, task: Task): Promise<Identity> {
  const { hash, ...own } = await hashed(runtime, path, task);
  const { files, notes } = await findLinks(path).catch(explaining(path, task));
  if (files.length === 0) return { ...own, fingerprint: hash, linkedFiles: [], notes };
  const linked = [];
  for (const [link, file] of files) linked.push({ link, ...(await hashed(runtime, file, task)) });
  const contents = JSON.stringify([hash, linked.map(({ link, hash }) => [link, hash])]);
  const fingerprint = createHash("sha256").update(contents).digest("hex");
  return { ...own, linked, fingerprint, linkedFiles: linked.map(({ path }) => path), notes };
}

async function hashed({ cache }: Runtime, path: string, task: Task): Promise<Stamped & { hash: string }> {
  const explain = explaining(path, task);
  const file = await stat(path, { bigint: true }).catch(explain);
  if (file.isDirectory()) throw unreadable(path, "is a folder. Name a file.");
  if (!file.isFile()) throw unreadable(path, "is not a regular file.");
  if (file.size === 0n) throw unreadable(path, "is empty (0 bytes). Copy or download it again.");
  const stamped = { path, stamp: stampOf(file) };
  // The change time catches a rewrite that restores the modification time. A rename moves it too and could
  // hide such a rewrite, so a renamed file is read again.
  const key = ["hash", HASH_VERSION, stamped.stamp, String(file.ctimeNs)];
  const { hash } = await cache.remember(key, unwatched(task.signal), ({ signal }) =>
    hashFile(path, signal)
      .catch(explain)
      .finally(() => confirmUnchanged(stamped)),
  );
  return { ...stamped, hash };
}

function explaining(path: string, { signal }: Task): (error: unknown) => never {
  return (error) => {
    signal.throwIfAborted();
    throw unreadable(path, causeOf(error));
  };
}

function causeOf(error: unknown): string {
  switch (systemCode(error)) {
    case "ENOENT":
    case "ENOTDIR":
      return "does not exist. Check the path; if the file was moved, analyse it in its new place.";
    case "EACCES":
    case "EPERM":
      return "may not be read by this user. Check its permissions.";
    default:
      return `cannot be read: ${messageOf(error)}`;
  }
}
