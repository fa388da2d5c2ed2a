import { copyFile, type FileHandle, open, rename } from "node:fs/promises";
import { lengthOf, type Range } from "../core/time.ts";

// The little of the MP4 format (ISO 14496-12) that a render needs, for files that FFmpeg has just written.
// The index is the `moov` box, and the picture is its first track. Ranges here are bytes.

export const BOX_HEADER_BYTES = 8;

/** Each step is a box's type, or undefined for the first box, and the bytes that come before its children. */
export type BoxPath = readonly (readonly [type: string | undefined, header: number])[];

/** The box that describes the track's frames. Its type is the codec's tag. */
export const SAMPLE_ENTRY: BoxPath = [
  ["moov", 8],
  ["trak", 8],
  ["mdia", 8],
  ["minf", 8],
  ["stbl", 8],
  ["stsd", 16],
  [undefined, 86],
];

const USER_DATA: BoxPath = [
  ["moov", 8],
  ["udta", 8],
];

export function box(type: string, ...content: readonly Buffer[]): Buffer {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type, "latin1"), ...content]);
  whole.writeUInt32BE(whole.length);
  return whole;
}

/** A box's content, after its size and type. */
export function readBox(path: string, steps: BoxPath): Promise<Buffer | undefined> {
  return withFile(path, "r", async (file) => {
    const found = (await boxesAlong(file, steps))[steps.length - 1];
    return found && read(file, { from: found.from + BOX_HEADER_BYTES, to: found.to });
  });
}

/** Changes the content of a box in a file whose index comes last, as a span's does. */
export async function editBox(
  path: string,
  steps: BoxPath,
  edit: (content: Buffer) => Buffer,
): Promise<void> {
  // An encoded span's file is a link to the cache's, which must not change.
  await copyFile(path, `${path}.own`);
  await rename(`${path}.own`, path);
  await withFile(path, "r+", async (file) => {
    const { place, bytes } = await editedIndex(file, steps, edit);
    await file.truncate(place.from);
    await file.writev([bytes], place.from);
  });
}

/**
 * Adds to a box in a file whose index may come first. So that no frame moves, the index keeps its size by
 * giving up its last box, the user data, which must be the larger.
 */
export function appendToBox(path: string, steps: BoxPath, added: Buffer): Promise<void> {
  return withFile(path, "r+", async (file) => {
    const { place, bytes } = await editedIndex(file, steps, (content) => Buffer.concat([content, added]));
    const [, userData = place] = await boxesAlong(file, USER_DATA);
    const spare = box("free", Buffer.alloc(lengthOf(userData) - added.length - BOX_HEADER_BYTES));
    bytes.writeUInt32BE(lengthOf(place));
    await file.writev([bytes.subarray(0, lengthOf(place) - spare.length), spare], place.from);
  });
}

/** Where the index lies, and its bytes with one box's content changed. */
async function editedIndex(
  file: FileHandle,
  steps: BoxPath,
  edit: (content: Buffer) => Buffer,
): Promise<{ place: Range; bytes: Buffer }> {
  const boxes = await boxesAlong(file, steps);
  const [place, target] = [boxes[0], boxes[steps.length - 1]];
  if (!place || !target) throw new Error("A file that FFmpeg wrote lacks a box that it always has.");
  const old = { from: target.from + BOX_HEADER_BYTES, to: target.to };
  const before = await read(file, { from: place.from, to: old.from });
  const content = edit(await read(file, old));
  const growth = content.length - lengthOf(old);
  for (const outer of boxes) before.writeUInt32BE(lengthOf(outer) + growth, outer.from - place.from);
  return { place, bytes: Buffer.concat([before, content, await read(file, { from: old.to, to: place.to })]) };
}

/** Where the boxes on a path lie, as far as they are found. */
export async function boxesAlong(file: FileHandle, steps: BoxPath): Promise<Range[]> {
  const boxes: Range[] = [];
  let inside = { from: 0, to: (await file.stat()).size };
  for (const [type, header] of steps) {
    const found = await findBox(file, type, inside);
    if (!found) break;
    boxes.push(found);
    inside = { from: found.from + header, to: found.to };
  }
  return boxes;
}

async function findBox(
  file: FileHandle,
  type: string | undefined,
  inside: Range,
): Promise<Range | undefined> {
  for (let from = inside.from; from + BOX_HEADER_BYTES <= inside.to; ) {
    const head = await read(file, { from, to: from + 2 * BOX_HEADER_BYTES });
    // A size of 1 says that a 64-bit one follows the type.
    const size = head.readUInt32BE() === 1 ? Number(head.readBigUInt64BE(8)) : head.readUInt32BE();
    const to = from + Math.max(BOX_HEADER_BYTES, size);
    if (type === undefined || head.toString("latin1", 4, 8) === type) return { from, to };
    from = to;
  }
  return undefined;
}

export async function read(file: FileHandle, { from, to }: Range): Promise<Buffer> {
  return (await file.read(Buffer.alloc(to - from), 0, to - from, from)).buffer;
}

export async function withFile<T>(
  path: string,
  flags: string,
  work: (file: FileHandle) => Promise<T>,
): Promise<T> {
  const file = await open(path, flags);
  return work(file).finally(() => file.close());
}
