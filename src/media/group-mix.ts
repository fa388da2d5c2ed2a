import type { Interval } from "../core/time.ts";
import { LONG_FRAMES, MARGIN_SECONDS, mixOf } from "./bleed.ts";
import { chainText, type Filter, filter } from "./filter.ts";
import { fileTime, type Group, type Member, type Microphone } from "./group.ts";
import type { SoundTrack, Source } from "./source.ts";

/** FFmpeg's inputs, and a filtergraph that ends in one stereo stream without a label. */
export interface Opening {
  input: string[];
  graph: string;
}

/** Opens a file's sound from `seconds` on, as the run's `index`th input. */
type Open = (file: Source, track: SoundTrack, seconds: number, sampleRate: number, index: number) => Opening;

/** One stretch in which a microphone plays. */
interface Lane extends Interval {
  label: string;
  member: Member;
  track: SoundTrack;
  microphone: Microphone;
}

const FADE_SECONDS = 0.01;
/** Resampling from a nominal rate near this one corrects drift to a hundredth of a part in a million. */
const FINE_RATE = 1e8;
/**
 * A group's sound from `seconds` on. Its microphones are put on its clock and added, and each is turned down while
 * it hears only what a nearer one hears.
 */
export function openMix(
  { members }: Group,
  { start: seconds, end }: Interval,
  sampleRate: number,
  open: Open,
): Opening {
  const from = Math.max(0, seconds - MARGIN_SECONDS);
  const sampleAt = (time: number): number => Math.round((time - from) * sampleRate);
  const lanes = members
    .flatMap(lanesOf)
    .filter((lane) => lane.end > from)
    .map((lane, index) => ({ ...lane, label: `mic${index}` }));
  const length = sampleAt(Math.max(end, seconds) + MARGIN_SECONDS);
  const asked = [
    filter("atrim", { start_sample: sampleAt(seconds), end_sample: sampleAt(Math.max(end, seconds)) }),
    filter("asetpts", { expr: "N/SR/TB" }),
  ];
  if (lanes.length === 0) {
    const nothing = filter("anullsrc", { sample_rate: sampleRate, channel_layout: "stereo" });
    return { input: [], graph: chainText([nothing, ...asked]) };
  }

  const openings = lanes.map(({ member, track, start, end, label }, index) => {
    const first = Math.max(start, from);
    const { input, graph } = open(
      member.file,
      track,
      Math.max(0, fileTime(member, first)),
      sampleRate,
      index,
    );
    const [samples, fade] = [sampleAt(end) - sampleAt(first), Math.round(FADE_SECONDS * sampleRate)];
    const placed = [
      filter("aformat", { sample_fmts: "fltp", channel_layouts: "stereo" }),
      LONG_FRAMES,
      ...withoutDrift(member.drift, sampleRate),
      filter("asetpts", { expr: "N/SR/TB" }),
      filter("atrim", { end_sample: Math.max(1, samples) }),
      filter("afade", { type: "in", nb_samples: fade }),
      filter("afade", { type: "out", start_sample: Math.max(0, samples - fade), nb_samples: fade }),
      filter("adelay", { delays: `${sampleAt(first)}S`, all: 1 }),
      filter("apad", { whole_len: length }),
      LONG_FRAMES,
      filter("asetpts", { expr: "N/SR/TB" }),
    ];
    return { input, graph: `${graph},${chainText(placed)}[${label}]` };
  });
  const meeting = lanes.filter((a) => lanes.some((b) => a !== b && a.start < b.end && b.start < a.end));
  return {
    input: openings.flatMap(({ input }) => input),
    graph: [
      ...openings.map(({ graph }) => graph),
      `${mixOf(lanes, meeting, sampleRate)},${chainText(asked)}`,
    ].join(";"),
  };
}

function lanesOf(member: Member): Omit<Lane, "label">[] {
  const { microphone, file } = member;
  const track = file.sound;
  return microphone && track ? microphone.plays.map((part) => ({ ...part, member, track, microphone })) : [];
}

function withoutDrift(drift: number, sampleRate: number): Filter[] {
  const fast = Math.round(FINE_RATE * (1 + drift));
  if (fast === FINE_RATE) return [];
  return [
    filter("asetrate", { sample_rate: fast }),
    filter("aresample", { osr: FINE_RATE }),
    filter("asetrate", { sample_rate: sampleRate }),
  ];
}
