import { type FileHandle, open } from "node:fs/promises";

// The little of MP4 (ISO 14496-12 and -15) and H.264 that joining copied and encoded pieces needs.
// A piece has one track, and its index comes last.

/** An `avcC` box: what a decoder must know before the first frame. */
export interface AvcConfig {
  profile: number;
  compatibility: number;
  level: number;
  /** Sequence and picture parameter sets, each a NAL unit in hex. */
  sps: string[];
  pps: string[];
}

/** The boxes from the file down to `avcC`, each with the bytes that come before its children. */
const PATH_TO_CONFIG: [type: string, header: number][] = [
  ["moov", 8],
  ["trak", 8],
  ["mdia", 8],
  ["minf", 8],
  ["stbl", 8],
  ["stsd", 16],
  ["avc1", 86],
  ["avcC", 8],
];

export const PROFILE = { baseline: 66, main: 77, high: 100 };

const NAL = { slice: 1, idrSlice: 5, sps: 7, pps: 8 };

interface Extent {
  start: number;
  end: number;
}

export async function readConfig(path: string): Promise<AvcConfig | undefined> {
  return withFile(path, "r", async (file) => {
    const box = (await boxesToConfig(file)).at(PATH_TO_CONFIG.length - 1);
    const bytes = box && (await read(file, { start: box.start + 8, end: box.end }));
    // Every piece must put four bytes of length before each NAL unit.
    if (!bytes || (bytes.readUInt8(4) & 3) !== 3) return undefined;
    let at = 5;
    const list = (mask: number): string[] =>
      Array.from({ length: bytes.readUInt8(at++) & mask }, () => {
        const start = at + 2;
        at = start + bytes.readUInt16BE(at);
        return bytes.toString("hex", start, at);
      });
    const [, profile = 0, compatibility = 0, level = 0] = bytes;
    return { profile, compatibility, level, sps: list(31), pps: list(255) };
  });
}

/** Replaces a piece's configuration, in place. */
export async function writeConfig(path: string, config: AvcConfig): Promise<void> {
  const sets = (units: string[]): Buffer[] =>
    units.map((hex) => Buffer.from((hex.length / 2).toString(16).padStart(4, "0") + hex, "hex"));
  const content = Buffer.concat([
    Buffer.from([1, config.profile, config.compatibility, config.level, 0xff, 0xe0 | config.sps.length]),
    ...sets(config.sps),
    Buffer.from([config.pps.length]),
    ...sets(config.pps),
    // High profile also states its format: 4:2:0, 8 bits, and no extension sets.
    Buffer.from(config.profile === PROFILE.high ? [0xfd, 0xf8, 0xf8, 0] : []),
  ]);
  await withFile(path, "r+", async (file) => {
    const boxes = await boxesToConfig(file);
    const [index, box] = [boxes[0], boxes.at(-1)];
    if (!index || !box) throw new Error(`${path} has no index`);
    const [before, after] = [
      await read(file, { ...index, end: box.start + 8 }),
      await read(file, { ...index, start: box.end }),
    ];
    const growth = content.length - (box.end - box.start - 8);
    for (const { start, end } of boxes) before.writeUInt32BE(end - start + growth, start - index.start);
    await file.truncate(index.start);
    await file.writev([before, content, after], index.start);
  });
}

/**
 * Whether a piece decodes on its own under `config`: it starts on an IDR frame and redefines no parameter
 * set. Also says whether it repeats any, and gives the size of its smallest IDR slice.
 */
export async function inspectFrames(
  path: string,
  config: AvcConfig,
): Promise<{ standsAlone: boolean; repeatsSets: boolean; smallestKey: number }> {
  const known = new Set([...config.sps, ...config.pps]);
  return withFile(path, "r", async (file) => {
    const data = await findBox(file, "mdat", { start: 0, end: (await file.stat()).size });
    let smallestKey = Infinity;
    let repeatsSets = false;
    for (let at = (data?.start ?? 0) + 8; data && at < data.end; ) {
      const head = await read(file, { start: at, end: at + 5 });
      const [unit, type] = [{ start: at + 4, end: at + 4 + head.readUInt32BE() }, head.readUInt8(4) & 31];
      const isSet = type === NAL.sps || type === NAL.pps;
      const redefines = isSet && !known.has((await read(file, unit)).toString("hex"));
      repeatsSets ||= isSet;
      if (redefines || (type === NAL.slice && smallestKey === Infinity))
        return { standsAlone: false, repeatsSets, smallestKey };
      if (type === NAL.idrSlice) smallestKey = Math.min(smallestKey, unit.end - unit.start);
      at = unit.end;
    }
    return { standsAlone: smallestKey < Infinity, repeatsSets, smallestKey };
  });
}

/** A parameter set's id, which is an Exp-Golomb number: in an SPS after four bytes, in a PPS after one. */
export function setId(hex: string): number {
  const unit = Buffer.from(hex.padEnd(16, "0"), "hex");
  const bits = unit.readUInt32BE((unit.readUInt8(0) & 31) === NAL.sps ? 4 : 1);
  return (bits >>> (31 - 2 * Math.clz32(bits))) - 1;
}

async function boxesToConfig(file: FileHandle): Promise<Extent[]> {
  const boxes: Extent[] = [];
  let inside = { start: 0, end: (await file.stat()).size };
  for (const [type, header] of PATH_TO_CONFIG) {
    const box = await findBox(file, type, inside);
    if (!box) break;
    boxes.push(box);
    inside = { start: box.start + header, end: box.end };
  }
  return boxes;
}

async function findBox(file: FileHandle, type: string, inside: Extent): Promise<Extent | undefined> {
  for (let start = inside.start; start + 8 <= inside.end; ) {
    const head = await read(file, { start, end: start + 8 });
    const end = start + Math.max(8, head.readUInt32BE());
    if (head.toString("latin1", 4) === type) return { start, end };
    start = end;
  }
  return undefined;
}

async function read(file: FileHandle, { start, end }: Extent): Promise<Buffer> {
  return (await file.read(Buffer.alloc(end - start), 0, end - start, start)).buffer;
}

async function withFile<T>(path: string, flags: string, work: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  return work(file).finally(() => file.close());
}
