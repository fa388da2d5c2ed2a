import type { Interval } from "../core/time.ts";
import { decodingTime, type Packet, readPackets, showingTime } from "./packets.ts";

/** On the container's clock. */
export interface Extent extends Interval {
  /** Where nothing is stored for a second or more. Not meaningful for a picture. */
  gaps: Interval[];
}

export interface Frames {
  /** When each frame is shown, in order. */
  times: number[];
  /** Every packet in decoding order. */
  stored: { time: number; bytes: number; key: boolean; hidden: boolean }[];
}

/** What a file really holds, since headers lie about durations and rates. */
export interface Contents {
  /** By stream. One with nothing to show has none. */
  extents: Map<number, Extent>;
  frames: Frames;
  endsEarly: boolean;
}

/** The contents before it is known which video stream is the picture. Those streams have no extent yet. */
export interface Listing extends Omit<Contents, "frames"> {
  videoPackets: Packet[];
}

const GAP_SECONDS = 1;

/** These formats store only the order of decoding, so a frame's time is its place in that order. */
export function lacksShowingTimes(container: string): boolean {
  return container === "avi" || container === "asf";
}

/** One pass over an input. It needs nothing from the headers, so they can be read meanwhile. */
export async function listContents(input: readonly string[], signal: AbortSignal): Promise<Listing> {
  const listing: Listing = { extents: new Map(), videoPackets: [], endsEarly: false };
  listing.endsEarly = await readPackets(input, signal, (packet) => {
    if (packet.isVideo) listing.videoPackets.push(packet);
    else if (!packet.hidden) extend(listing.extents, packet, showingTime(packet));
  });
  return listing;
}

export function contentsOf(
  { extents, videoPackets, endsEarly }: Listing,
  container: string,
  pictureStream: number | undefined,
): Contents {
  const pictures = videoPackets.filter(({ stream }) => stream === pictureStream);
  if (lacksShowingTimes(container)) for (const packet of pictures) packet.shownAt = decodingTime(packet);
  else fillShowingTimes(pictures);
  if (container !== "mov") hideUndecodable(pictures);
  const shown = pictures.filter(({ hidden }) => !hidden).sort((a, b) => a.shownAt - b.shownAt);
  // In MP4, a packet's duration is the time until the next is decoded. So where frames are reordered, a long hold
  // falls to another frame than the held one, and only the last packet's says how long the last frame shows.
  const longest = container === "mov" ? pictures.at(-1)?.duration || Infinity : Infinity;
  for (const packet of shown) {
    packet.duration = Math.min(packet.duration, longest);
    extend(extents, packet, packet.shownAt);
  }
  const stored = pictures.map(({ shownAt, bytes, key, hidden }) => ({ time: shownAt, bytes, key, hidden }));
  return { extents, frames: { times: shown.map(({ shownAt }) => shownAt), stored }, endsEarly };
}

function extend(extents: Map<number, Extent>, { stream, duration }: Packet, time: number): void {
  const extent = extents.get(stream) ?? { start: time, end: time, gaps: [] };
  if (time - extent.end >= GAP_SECONDS) extent.gaps.push({ start: extent.end, end: time });
  const [start, end] = [Math.min(extent.start, time), Math.max(extent.end, time + duration)];
  extents.set(stream, { start, end, gaps: extent.gaps });
}

/** MPEG streams stamp only some frames. One that is held back is shown when the next such is decoded. */
function fillShowingTimes(pictures: readonly Packet[]): void {
  const last = pictures.at(-1);
  let released = last ? decodingTime(last) + last.duration : 0;
  for (const packet of pictures.toReversed()) {
    if (packet.shownAt === packet.decodedAt) continue;
    if (Number.isNaN(packet.shownAt)) packet.shownAt = released;
    released = decodingTime(packet);
  }
}

/** A recording that begins in mid-GOP has nothing to show before its first keyframe. */
function hideUndecodable(pictures: readonly Packet[]): void {
  const firstKey = pictures.find(({ key }) => key);
  if (!firstKey || firstKey === pictures[0]) return;
  for (const packet of pictures) packet.hidden ||= packet.shownAt < firstKey.shownAt;
}
