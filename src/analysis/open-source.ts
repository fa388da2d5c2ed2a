import { stat } from "node:fs/promises";
import { messageOf, systemCode } from "../core/problem.ts";
import { type Task, unwatched } from "../core/task.ts";
import { findBinaries } from "../media/binaries.ts";
import { probeSource } from "../media/probe.ts";
import { type Media, type Source, unreadable } from "../media/source.ts";
import { confirmUnchanged, stampOf } from "../media/unchanged.ts";
import { hashFile } from "../runtime/hash-file.ts";
import type { Runtime } from "../runtime/runtime.ts";

const PROBE_VERSION = 7;
const HASH_VERSION = 2;

/** Understands the file at an absolute path, once for each content. */
export async function openSource(runtime: Runtime, path: string, task: Task): Promise<Source> {
  const file = await identify(runtime, path, task);
  const media = await runtime.cache.remember(
    ["probe", PROBE_VERSION, (await findBinaries()).version, file.fingerprint],
    unwatched(task.signal),
    ({ signal }) =>
      runtime.light(signal, () => probeSource(file, signal)).finally(() => confirmUnchanged(file)),
  );
  return { ...media, ...file };
}

/** A hash of the file's bytes, which are read again only when the file system says that they changed. */
export async function fingerprintOf(runtime: Runtime, path: string, task: Task): Promise<string> {
  return (await identify(runtime, path, task)).fingerprint;
}

async function identify({ cache }: Runtime, path: string, task: Task): Promise<Omit<Source, keyof Media>> {
  const explain = (error: unknown): never => {
    task.signal.throwIfAborted();
    throw unreadable(path, causeOf(error));
  };
  const file = await stat(path, { bigint: true }).catch(explain);
  if (file.isDirectory()) throw unreadable(path, "is a folder. Name a file.");
  if (!file.isFile()) throw unreadable(path, "is not a regular file.");
  if (file.size === 0n) throw unreadable(path, "is empty (0 bytes). Copy or download it again.");
  const stamped = { path, stamp: stampOf(file) };
  // The change time catches a rewrite that restores the modification time. A rename moves it too and could
  // hide such a rewrite, so a renamed file is read again.
  const key = ["hash", HASH_VERSION, stamped.stamp, String(file.ctimeNs)];
  const fingerprint = await cache.remember(key, unwatched(task.signal), async ({ signal }) => {
    const { hash } = await hashFile(path, signal)
      .catch(explain)
      .finally(() => confirmUnchanged(stamped));
    return hash;
  });
  return { ...stamped, fingerprint };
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
