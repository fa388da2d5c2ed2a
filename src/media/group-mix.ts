import type { Interval } from "../core/time.ts";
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
  /** Of its input, and in its streams' labels. */
  index: number;
  member: Member;
  track: SoundTrack;
  microphone: Microphone;
}

/** Levels are measured this far beyond what is asked for, so that they do not depend on where a read starts. */
const MARGIN_SECONDS = 1;
const FADE_SECONDS = 0.01;
/** Levels and gains are worked out this many times a second. */
const CONTROL_RATE = 100;
/** Each level is a mean over this long, centred, so that a microphone is open before its word begins. */
const LEVEL_SECONDS = 0.12;
/** A level falls no faster than a room's echo: by 1 dB at each step. */
const RELEASE = 0.8;
const BLEED_CUT_DECIBELS = 24;
/** Resampling from a nominal rate near this one corrects drift to a hundredth of a part in a million. */
const FINE_RATE = 1e8;
/** A decoder's frames are so short that passing them on would cost more than filtering them. */
const LONG_FRAMES = filter("asetnsamples", { nb_out_samples: 16_384, pad: 0 });
/** `amerge` must be told its inputs' layouts. */
const MONO = filter("aformat", { channel_layouts: "mono", sample_fmts: "fltp" });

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
    .map((lane, index) => ({ ...lane, index }));
  const length = sampleAt(Math.max(end, seconds) + MARGIN_SECONDS);
  const asked = [
    filter("atrim", { start_sample: sampleAt(seconds), end_sample: sampleAt(Math.max(end, seconds)) }),
    filter("asetpts", { expr: "N/SR/TB" }),
  ];
  if (lanes.length === 0) {
    const nothing = filter("anullsrc", { sample_rate: sampleRate, channel_layout: "stereo" });
    return { input: [], graph: chainText([nothing, ...asked]) };
  }

  const openings = lanes.map(({ member, track, start, end, index }) => {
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
    return { input, graph: `${graph},${chainText(placed)}[mic${index}]` };
  });
  const meeting = lanes.filter((a) => lanes.some((b) => a !== b && a.start < b.end && b.start < a.end));
  const alone = lanes.filter((lane) => !meeting.includes(lane));
  const levelled = [
    ...(meeting.length > 0 ? withoutBleed(meeting, sampleRate) : []),
    ...alone.map(({ microphone: { gain }, index }) =>
      link([`mic${index}`], [filter("volume", { volume: gain })], [`played${index}`]),
    ),
  ];
  const mix = link(labels("played", lanes), [sumOf(lanes), ...asked], []);
  return {
    input: openings.flatMap(({ input }) => input),
    graph: [...openings.map(({ graph }) => graph), ...levelled, mix].join(";"),
  };
}

function lanesOf(member: Member): Omit<Lane, "index">[] {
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

/** Chains from each `mic` to its `played`, with a gain that follows its level against the others'. */
function withoutBleed(lanes: readonly Lane[], sampleRate: number): string[] {
  const each = lanes.flatMap(({ microphone, index }) => {
    const own = (...names: string[]): string[] => names.map((name) => `${name}${index}`);
    const weight = (10 ** (-microphone.sensitivity / 10)).toFixed(8);
    const power = [
      filter("amultiply"),
      filter("pan", { args: `mono|c0=${weight}*c0+${weight}*c1` }),
      // Two taps are the main lobe of the resampler's filter: a smooth window that is never negative.
      filter("aresample", { osr: CONTROL_RATE, filter_size: 2, cutoff: 2 / (LEVEL_SECONDS * CONTROL_RATE) }),
    ];
    const gain = [
      filter("amerge"),
      filter("aeval", { exprs: gainExpression(microphone), channel_layout: "mono" }),
      MONO,
      filter("aresample", { osr: sampleRate, filter_size: 16 }),
      filter("pan", { args: "stereo|c0=c0|c1=c0" }),
    ];
    return [
      link(own("mic"), [filter("asplit", { outputs: 3 })], own("dry", "times", "itself")),
      link(own("times", "itself"), [...power, MONO, filter("asplit")], own("power", "share")),
      link(own("power", "total"), gain, own("gain")),
      link(own("dry", "gain"), [filter("amultiply")], own("played")),
    ];
  });
  const total = [sumOf(lanes), MONO, filter("asplit", { outputs: lanes.length })];
  return [...each, link(labels("share", lanes), total, labels("total", lanes))];
}

/**
 * A microphone's gain, given its own power and that of all. It is whole down to half of its isolation below the
 * others, and falls from there to the full cut, which it reaches where it hears nothing but their bleed.
 */
function gainExpression({ gain, isolation }: Microphone): string {
  const own = `st(0,max(val(0),${RELEASE}*ld(0)))`;
  const others = `st(1,max(val(1)-val(0),${RELEASE}*ld(1)))`;
  const below = "10*log((ld(1)+1e-12)/(ld(0)+1e-12))/log(10)";
  const depth = `clip(${below}*${2 / isolation}-1,0,1)`;
  return `${own};${others};${gain}*pow(10,-${BLEED_CUT_DECIBELS / 20}*${depth})`;
}

function sumOf(lanes: readonly Lane[]): Filter {
  return filter("amix", { inputs: lanes.length, normalize: 0 });
}

function labels(name: string, lanes: readonly Lane[]): string[] {
  return lanes.map(({ index }) => `${name}${index}`);
}

function link(inputs: readonly string[], filters: readonly Filter[], outputs: readonly string[]): string {
  const text = (names: readonly string[]): string => names.map((name) => `[${name}]`).join("");
  return text(inputs) + chainText(filters) + text(outputs);
}
