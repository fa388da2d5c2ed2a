import { copyFile, type FileHandle, open, rename } from "node:fs/promises";
import type { Range } from "../core/time.ts";

// The little of the MP4 format (ISO 14496-12) that joining spans needs. A span's file has one track, and its
// index comes last, so the index can grow without moving any frame. Ranges here are bytes.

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

/** Changes the content of a box in the index. */
export async function editBox(
  path: string,
  steps: BoxPath,
  edit: (content: Buffer) => Buffer,
): Promise<void> {
  // An encoded span's file is a link to the cache's, which must not change.
  await copyFile(path, `${path}.own`);
  await rename(`${path}.own`, path);
  await withFile(path, "r+", async (file) => {
    const boxes = await boxesAlong(file, steps);
    const [index, target] = [boxes[0], boxes[steps.length - 1]];
    if (!index || !target) throw new Error(`${path} lacks a box that every span has`);
    const old = { from: target.from + BOX_HEADER_BYTES, to: target.to };
    const before = await read(file, { from: index.from, to: old.from });
    const content = edit(await read(file, old));
    const after = await read(file, { from: old.to, to: index.to });
    const growth = content.length - (old.to - old.from);
    for (const { from, to } of boxes) before.writeUInt32BE(to - from + growth, from - index.from);
    await file.truncate(index.from);
    await file.writev([before, content, after], index.from);
  });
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
    const head = await read(file, { from, to: from + BOX_HEADER_BYTES });
    const to = from + Math.max(BOX_HEADER_BYTES, head.readUInt32BE());
    if (type === undefined || head.toString("latin1", 4) === type) return { from, to };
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
