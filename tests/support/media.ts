import { join } from "node:path";
import { execa } from "execa";
import { findBinaries } from "../../src/media/binaries.ts";
import { scratchFolder } from "./folders.ts";

/** Runs FFmpeg. A string is split at spaces; wrap an argument in an array to keep it whole. */
export async function ffmpeg(...parts) {
  const args = parts.flatMap((part) => (typeof part === "string" ? part.split(" ").filter(Boolean) : part));
  const { ffmpeg } = await findBinaries();
  const { stdout } = await execa(ffmpeg, ["-v", "error", "-y", ...args], {
    encoding: "buffer",
    maxBuffer: 2e9,
  });
  return Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length);
}

/** Writes a new file with FFmpeg and returns its path. */
export async function make(name, ...parts) {
  const path = join(scratchFolder(), name);
  await ffmpeg(...parts, [`file:${path}`]);
  return path;
}

export async function ffprobe(path) {
  const { ffprobe } = await findBinaries();
  const args = ["-v", "error", "-count_packets", "-show_streams", "-show_format", "-of", "json", path];
  const { streams, format } = JSON.parse((await execa(ffprobe, args)).stdout);
  const first = (type) => streams.find((stream) => stream.codec_type === type);
  return { format, streams, video: first("video"), audio: first("audio") };
}

export const RED = [200, 40, 40];
export const GREEN = [40, 180, 40];
export const BLUE = [40, 40, 200];

export const BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
/** With lossless sound, so that what a test measures is not a codec's noise. */
export const H264 = `-c:v libx264 -preset ultrafast -crf 14 -pix_fmt yuv420p ${BT709} -c:a alac`;

const BITS = 16;

/** A lavfi source whose frames show their own number, plus `first`, as black and white bars. */
export function numberedSource({ seconds = 4, fps = "30", size = "256x144", first = 0 } = {}) {
  const bars = `geq=lum='16+219*mod(floor((N+${first})/pow(2,X)),2)':cb=128:cr=128`;
  const tag = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709";
  return `color=s=${BITS}x2:r=${fps}:d=${seconds},format=yuv420p,${tag},${bars},scale=${size}:flags=neighbor,setsar=1`;
}

/** A clip of numbered frames. `sound` is an expression in `t`, or null for no sound track. */
export function numberedClip({
  name = "numbered.mp4",
  sound = "0.3*sin(2*PI*440*t)",
  sampleRate = 48000,
  channels = 2,
  encode = `${H264} -g 30 -bf 2`,
  ...picture
} = {}) {
  const wave = `aevalsrc='${sound}':s=${sampleRate}:c=${channels}c:d=${picture.seconds ?? 4}`;
  return make(
    name,
    "-f lavfi -i",
    [numberedSource(picture)],
    sound ? ["-f", "lavfi", "-i", wave] : [],
    encode,
  );
}

/** A clip of one colour, given as RGB levels, with a tone. */
export function plainClip(colour, { seconds = 2, size = "256x144" } = {}) {
  const hex = Buffer.from(colour).toString("hex");
  const exact = "scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int";
  const picture = `color=0x${hex}:s=${size}:r=30:d=${seconds},format=rgb24,${exact},format=yuv420p`;
  const tone = `aevalsrc=0.3*sin(2*PI*440*t):s=48000:d=${seconds}`;
  return make("plain.mp4", `-f lavfi -i ${picture} -f lavfi -i ${tone} ${H264}`);
}

/** The number on each frame of a file made from numbered frames. `crop` picks the part that shows them. */
export async function frameNumbers(path, crop = "iw:ih/2") {
  const shrink = `crop=${crop},scale=${BITS}:1:flags=area,format=gray`;
  const bytes = await ffmpeg("-i", [path], "-fps_mode passthrough -vf", [shrink], "-f rawvideo -");
  return Array.from({ length: bytes.length / BITS }, (_, frame) =>
    bytes
      .subarray(frame * BITS, (frame + 1) * BITS)
      .reduce((n, level, bit) => n + (level > 127 ? 2 ** bit : 0), 0),
  );
}

export function countFrom(first, count, step = 1) {
  return Array.from({ length: count }, (_, index) => first + index * step);
}

/** An RGB image with a few ways to measure it. */
export class Frame {
  constructor(data, { width, height }) {
    Object.assign(this, { data, width, height });
  }

  at(x, y) {
    const offset = 3 * (Math.floor(y) * this.width + Math.floor(x));
    return [...this.data.subarray(offset, offset + 3)];
  }

  get centre() {
    return this.at(this.width / 2, this.height / 2);
  }

  /** What a numbered frame shows. */
  get number() {
    const isSet = (bit) => this.at(((bit + 0.5) * this.width) / BITS, this.height / 2)[1] > 127;
    return countFrom(0, BITS).reduce((number, bit) => number + (isSet(bit) ? 2 ** bit : 0), 0);
  }

  get mean() {
    return this.data.reduce((total, level) => total + level, 0) / this.data.length;
  }

  /** The mean absolute difference, in levels. */
  distance(other) {
    return (
      this.data.reduce((total, level, i) => total + Math.abs(level - other.data[i]), 0) / this.data.length
    );
  }
}

/** Every frame of a file, decoded by its own colour tags. */
export async function framesOf(path) {
  const size = (await ffprobe(path)).video;
  const exact = "scale=flags=accurate_rnd+full_chroma_int,format=rgb24";
  const bytes = await ffmpeg("-i", [path], `-fps_mode passthrough -vf ${exact} -f rawvideo -`);
  const length = size.width * size.height * 3;
  return Array.from(
    { length: bytes.length / length },
    (_, n) => new Frame(bytes.subarray(n * length, (n + 1) * length), size),
  );
}

/** The largest difference between two colours, in levels. */
export function colourGap(a, b) {
  return Math.max(...a.map((level, channel) => Math.abs(level - b[channel])));
}
