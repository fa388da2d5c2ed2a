import {
  BOX_HEADER_BYTES,
  type BoxPath,
  boxesAlong,
  editBox,
  read,
  readBox,
  SAMPLE_ENTRY,
  withFile,
} from "../mp4.ts";

// The little of H.264 in MP4 (ISO 14496-15) that joining copied and encoded spans needs.

/** An `avcC` box: what a decoder must know before the first frame. */
export interface AvcConfig {
  profile: number;
  compatibility: number;
  level: number;
  /** Sequence and picture parameter sets, each a NAL unit in hex. */
  sps: string[];
  pps: string[];
}

const CONFIG: BoxPath = [...SAMPLE_ENTRY, ["avcC", BOX_HEADER_BYTES]];

export const PROFILE = { baseline: 66, main: 77, high: 100 };

const NAL = { slice: 1, idrSlice: 5, sps: 7, pps: 8 };

export async function readConfig(path: string): Promise<AvcConfig | undefined> {
  const bytes = await readBox(path, CONFIG);
  // Every span must put four bytes of length before each NAL unit.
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
}

/** Replaces the configuration of a span's file. */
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
  await editBox(path, CONFIG, () => content);
}

/**
 * Whether a span decodes on its own under `config`: it starts on an IDR frame and redefines no parameter
 * set. Also says whether it repeats any, and gives the size of its smallest IDR slice.
 */
export async function inspectFrames(
  path: string,
  config: AvcConfig,
): Promise<{ standsAlone: boolean; repeatsSets: boolean; smallestKey: number }> {
  const known = new Set([...config.sps, ...config.pps]);
  return withFile(path, "r", async (file) => {
    const [data] = await boxesAlong(file, [["mdat", BOX_HEADER_BYTES]]);
    let smallestKey = Infinity;
    let repeatsSets = false;
    for (let at = (data?.from ?? 0) + BOX_HEADER_BYTES; data && at < data.to; ) {
      const head = await read(file, { from: at, to: at + 5 });
      const [unit, type] = [{ from: at + 4, to: at + 4 + head.readUInt32BE() }, head.readUInt8(4) & 31];
      const isSet = type === NAL.sps || type === NAL.pps;
      const redefines = isSet && !known.has((await read(file, unit)).toString("hex"));
      repeatsSets ||= isSet;
      if (redefines || (type === NAL.slice && smallestKey === Infinity))
        return { standsAlone: false, repeatsSets, smallestKey };
      if (type === NAL.idrSlice) smallestKey = Math.min(smallestKey, unit.to - unit.from);
      at = unit.to;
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
