import { type FileHandle, open } from "node:fs/promises";
import type { Box, Size } from "../core/geometry.ts";
import type { Stream } from "./streams.ts";

// FFmpeg reports a container's crop only from 7.1 on, so it is read here: from the `clap` box of MP4 and MOV
// (ISO 14496-12, 12.1.4), and from Matroska's PixelCrop elements (RFC 9559, 5.1.4.1.28).

/** What a container says of a video track, beyond what every FFmpeg reports. */
export interface TrackHeader {
  /** The part of a stored frame that is shown. It may reach outside the frame. */
  crop?: Box;
  /** The shape at which that part is shown, where the container gives this and no pixel aspect. */
  display?: Size;
  /** The track was joined from parts that each have a decoder configuration of their own. */
  joined?: boolean;
}

/** An MP4 box or a Matroska element. `start` and `end` are the offsets of its content. */
interface Element {
  type: string;
  start: number;
  end: number;
}

/** Reads the header of an element that lies at `at`, in a parent that ends at `limit`. */
type HeaderParser = (bytes: Buffer, at: number, limit: number) => Element;

const LONGEST_HEADER_BYTES = 16;
/** No list that is read here is longer, but for a file's thousands of fragments, which come after its header. */
const MOST_CHILDREN = 128;
/** The fields that come before the children of these boxes. */
const FIELD_BYTES = { stsd: 8, sampleEntry: 78 };

const EBML = {
  segment: "18538067",
  tracks: "1654ae6b",
  trackEntry: "ae",
  video: "e0",
  cropBottom: "54aa",
  cropTop: "54bb",
  cropLeft: "54cc",
  cropRight: "54dd",
  displayWidth: "54b0",
  displayHeight: "54ba",
};

/** `ordinal` is the stream's place among the file's video streams. */
export async function readTrackHeader(
  { path, container }: { path: string; container: string },
  stream: Stream,
  ordinal: number,
): Promise<TrackHeader> {
  if (container !== "mov" && container !== "matroska") return {};
  const file = await open(path);
  try {
    const root = { type: "", start: 0, end: (await file.stat()).size };
    return container === "mov"
      ? await mp4Header(new Tree(file, parseBox), root, stream)
      : await matroskaHeader(new Tree(file, parseEbml), root, stream, ordinal);
  } finally {
    await file.close();
  }
}

async function mp4Header(tree: Tree, root: Element, stream: Stream): Promise<TrackHeader> {
  for (const track of await tree.find(root, "moov", "trak")) {
    const header = await tree.content(await tree.find(track, "tkhd"), 96);
    // Version 1 has longer times.
    const [idAt, sizeAt] = header[0] === 1 ? [20, 88] : [12, 76];
    if (header.readUInt32BE(idAt) !== stream.id) continue;
    const [table] = await tree.find(track, "mdia", "minf", "stbl", "stsd");
    const [entry, ...others] = table ? await tree.children(after(table, FIELD_BYTES.stsd)) : [];
    if (!entry) break;
    const boxes = after(entry, FIELD_BYTES.sampleEntry);
    const aperture = await tree.content(await tree.find(boxes, "clap"), 32);
    const [width = 0, height = 0, right = 0, down = 0] = [0, 8, 16, 24].map(
      (at) => aperture.readInt32BE(at) / aperture.readUInt32BE(at + 4) || 0,
    );
    // Its offsets are those of its centre from the frame's.
    const [x, y] = [(stream.width - width) / 2 + right, (stream.height - height) / 2 + down];
    const display = { width: header.readUInt16BE(sizeAt), height: header.readUInt16BE(sizeAt + 4) };
    const hasPixelAspect = (await tree.find(boxes, "pasp")).length > 0;
    return { crop: { x, y, width, height }, ...(!hasPixelAspect && { display }), joined: others.length > 0 };
  }
  return {};
}

async function matroskaHeader(
  tree: Tree,
  root: Element,
  stream: Stream,
  ordinal: number,
): Promise<TrackHeader> {
  const video = (await tree.find(root, EBML.segment, EBML.tracks, EBML.trackEntry, EBML.video))[ordinal];
  if (!video) return {};
  const read = async (type: string): Promise<number> => {
    const found = await tree.find(video, type);
    return bigEndian(await tree.content(found, Math.min(8, found[0] ? found[0].end - found[0].start : 0)));
  };
  const [x, y] = [await read(EBML.cropLeft), await read(EBML.cropTop)];
  const width = stream.width - x - (await read(EBML.cropRight));
  const height = stream.height - y - (await read(EBML.cropBottom));
  const display = { width: await read(EBML.displayWidth), height: await read(EBML.displayHeight) };
  return { crop: { x, y, width, height }, display };
}

function after(element: Element, bytes: number): Element {
  return { ...element, start: element.start + bytes };
}

function bigEndian(bytes: Uint8Array): number {
  return bytes.reduce((total, byte) => total * 256 + byte, 0);
}

/** A size of 1 is followed by a longer one, and a size of 0 reaches to the end. */
function parseBox(bytes: Buffer, at: number, limit: number): Element {
  const size = bytes.readUInt32BE();
  const type = bytes.toString("latin1", 4, 8);
  if (size === 1) return { type, start: at + 16, end: at + bigEndian(bytes.subarray(8)) };
  return { type, start: at + 8, end: size === 0 ? limit : at + size };
}

/** An id and a size each give their own length by their leading zeros. A size of all ones is unknown. */
function parseEbml(bytes: Buffer, at: number, limit: number): Element {
  const lengthAt = (offset: number): number => Math.clz32(bytes[offset] ?? 0) - 23;
  const idBytes = lengthAt(0);
  const sizeBytes = lengthAt(idBytes);
  const digits = bytes.subarray(idBytes, idBytes + sizeBytes);
  const size = bigEndian(digits.map((byte, index) => (index === 0 ? byte & (0xff >> sizeBytes) : byte)));
  const start = at + idBytes + sizeBytes;
  const isUnknown = size >= 2 ** (7 * sizeBytes) - 1;
  return { type: bytes.toString("hex", 0, idBytes), start, end: isUnknown ? limit : start + size };
}

/** A file of nested elements, of which only the headers are read. */
class Tree {
  readonly #file: FileHandle;
  readonly #parse: HeaderParser;

  constructor(file: FileHandle, parse: HeaderParser) {
    this.#file = file;
    this.#parse = parse;
  }

  async children(parent: Element): Promise<Element[]> {
    const children: Element[] = [];
    for (let at = parent.start; at < parent.end && children.length < MOST_CHILDREN; ) {
      const child = this.#parse(await this.#read(at, LONGEST_HEADER_BYTES), at, parent.end);
      if (child.end < child.start) break;
      children.push({ ...child, end: Math.min(child.end, parent.end) });
      at = child.end;
    }
    return children;
  }

  /** Every element that a path of types leads to. */
  async find(parent: Element, type: string, ...deeper: string[]): Promise<Element[]> {
    const found = (await this.children(parent)).filter((child) => child.type === type);
    const [next, ...rest] = deeper;
    return next ? (await Promise.all(found.map((child) => this.find(child, next, ...rest)))).flat() : found;
  }

  /** The first bytes of the first of some elements, or zeros if there is none. */
  async content([element]: readonly Element[], length: number): Promise<Buffer> {
    return element ? this.#read(element.start, length) : Buffer.alloc(length);
  }

  async #read(at: number, length: number): Promise<Buffer> {
    return (await this.#file.read(Buffer.alloc(length), 0, length, at)).buffer;
  }
}
