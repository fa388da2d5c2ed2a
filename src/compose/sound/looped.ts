import type { Interval } from "../../core/time.ts";
import { lengthOf, overlap, type Range, SAMPLE_RATE, shift } from "../../core/time.ts";
import { CHANNELS, PcmReader } from "../../media/pcm-reader.ts";
import type { Source } from "../../media/source.ts";
import { mendedSeam, SEAM_SAMPLES } from "./seam.ts";
import { confined, NEVER_OFF, type Sound } from "./sound.ts";

/** The part of a source that repeats, and the samples around the point where its end meets its start. */
interface Loop extends Range {
  readonly seam: Float32Array;
}

/** More than any MP3, AAC or Opus encoder adds at one end, at the usual sample rates. */
const MOST_PADDING = SAMPLE_RATE / 16;
/** Beside the loudest sample near it, an encoder's padding is no louder than this. */
const PADDING_LEVEL = 0.25;

/** A source's sound, repeated without end and without a gap. The first time through is on the source's clock. */
export function looped(source: Source): Sound {
  let known: Loop | undefined;
  const endless: Sound = async (reader, range) => {
    if (range.to < statedLength(source) - MOST_PADDING - SEAM_SAMPLES) return reader.read(source, range);
    known ??= await loopOf(source, reader);
    const samples = new Float32Array(lengthOf(range) * CHANNELS);
    const put = (values: Float32Array, at: number): void => samples.set(values, (at - range.from) * CHANNELS);
    const length = lengthOf(known);
    const first = Math.max(0, Math.floor((range.from - known.from) / length));
    for (let round = first; round === 0 || known.from + round * length < range.to; round++) {
      const heard = overlap(range, round === 0 ? { from: 0, to: known.to } : shift(known, round * length));
      if (heard) put(await reader.read(source, shift(heard, -round * length)), heard.from);
    }
    for (let round = Math.max(1, first); known.from + round * length - SEAM_SAMPLES < range.to; round++) {
      const from = known.from + round * length - SEAM_SAMPLES;
      const heard = overlap(range, { from, to: from + 2 * SEAM_SAMPLES });
      if (heard)
        put(known.seam.subarray((heard.from - from) * CHANNELS, (heard.to - from) * CHANNELS), heard.from);
    }
    return samples;
  };
  return confined(endless, { from: 0, to: NEVER_OFF.to });
}

/** The seconds of a source that repeat when it is looped: all of it, less its encoder's padding. */
export async function loopedInterval(source: Source, signal: AbortSignal): Promise<Interval> {
  const reader = new PcmReader(signal);
  const { from, to } = await loopOf(source, reader).finally(() => reader.close());
  return { start: from / SAMPLE_RATE, end: to / SAMPLE_RATE };
}

function statedLength({ duration }: Source): number {
  return Math.max(1, Math.round(duration * SAMPLE_RATE));
}

async function loopOf(source: Source, reader: PcmReader): Promise<Loop> {
  const stated = statedLength(source);
  // A source's duration counts whole packets, but a decoder drops the padding that the file declares.
  const { end } = await reader.readDecoded(source, { from: stated - MOST_PADDING, to: stated });
  const decoded = { from: 0, to: end > Math.max(0, stated - MOST_PADDING) ? end : stated };
  const { from, to } = declaresNoPadding(source) ? await withoutPadding(source, decoded, reader) : decoded;
  const before = await reader.read(source, { from: to - SEAM_SAMPLES, to });
  const after = await reader.read(source, { from, to: from + SEAM_SAMPLES });
  return { from, to, seam: mendedSeam(before, after) };
}

/** Raw AAC has nowhere to declare it, and an MP3 that does starts after its clock's zero. */
function declaresNoPadding({ container, zero }: Source): boolean {
  return container === "aac" || (container === "mp3" && zero === 0);
}

/** Leaves out the quiet at each end, if it is short enough at both to be an encoder's and not a rest. */
async function withoutPadding(source: Source, whole: Range, reader: PcmReader): Promise<Range> {
  const quietAtStart = (samples: Float32Array): number => {
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    const first = samples.findIndex((sample) => Math.abs(sample) > peak * PADDING_LEVEL);
    return first < 0 ? Infinity : Math.floor(first / CHANNELS);
  };
  const reach = 2 * MOST_PADDING;
  const head = quietAtStart(await reader.read(source, { from: 0, to: reach }));
  const tail = quietAtStart((await reader.read(source, { from: whole.to - reach, to: whole.to })).reverse());
  return Math.max(head, tail) < MOST_PADDING && whole.to > reach
    ? { from: head, to: whole.to - tail }
    : whole;
}
