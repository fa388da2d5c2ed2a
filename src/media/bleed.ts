import { chainText, type Filter, filter } from "./filter.ts";
import type { Pickup } from "./source.ts";

/** A microphone's sound in a filtergraph, as planar stereo floats. */
interface Lane {
  label: string;
  microphone: Pickup;
}

/** Levels are measured this far beyond what is asked for, so that they do not depend on where a read starts. */
export const MARGIN_SECONDS = 1;
/** Levels and gains are worked out this many times a second. */
const CONTROL_RATE = 100;
/** Each level is a mean over this long, centred, so that a microphone is open before its word begins. */
const LEVEL_SECONDS = 0.12;
/** A level falls no faster than a room's echo: by 1 dB at each step. */
const RELEASE = 0.8;
const BLEED_CUT_DECIBELS = 24;
/** A decoder's frames are so short that passing them on would cost more than filtering them. */
export const LONG_FRAMES = filter("asetnsamples", { nb_out_samples: 16_384, pad: 0 });
/** `amerge` must be told its inputs' layouts. */
const MONO = filter("aformat", { channel_layouts: "mono", sample_fmts: "fltp" });

/**
 * Chains that end in the sum of some microphones, without a label. Each of those that are `meeting` is turned down
 * while it hears only what a nearer one hears.
 */
export function mixOf(lanes: readonly Lane[], meeting: readonly Lane[], sampleRate: number): string {
  const alone = lanes.filter((lane) => !meeting.includes(lane));
  return [
    ...(meeting.length > 0 ? withoutBleed(meeting, sampleRate) : []),
    ...alone.map(({ microphone: { gain }, label }) =>
      link([label], [filter("volume", { volume: gain })], [`${label}played`]),
    ),
    link(labels("played", lanes), [sumOf(lanes)], []),
  ].join(";");
}

/** Chains from each lane to its `played`, with a gain that follows its level against the others'. */
function withoutBleed(lanes: readonly Lane[], sampleRate: number): string[] {
  const each = lanes.flatMap(({ microphone, label }) => {
    const own = (...names: string[]): string[] => names.map((name) => `${label}${name}`);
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
      link([label], [filter("asplit", { outputs: 3 })], own("dry", "times", "itself")),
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
function gainExpression({ gain, isolation }: Pickup): string {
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
  return lanes.map(({ label }) => `${label}${name}`);
}

export function link(
  inputs: readonly string[],
  filters: readonly Filter[],
  outputs: readonly string[],
): string {
  const text = (names: readonly string[]): string => names.map((name) => `[${name}]`).join("");
  return text(inputs) + chainText(filters) + text(outputs);
}
