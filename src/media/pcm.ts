import { LONG_FRAMES, link, MARGIN_SECONDS, mixOf } from "./bleed.ts";
import { chainText, type Filter, filter } from "./filter.ts";
import { type Opening, openMix } from "./group-mix.ts";
import { inputNear, type Opened } from "./inputs.ts";
import { toMono } from "./mono.ts";
import { readBlocks } from "./run.ts";
import { isIndexed, type Pickup, type PlainMix, type SoundTrack, type Source } from "./source.ts";

/** Long enough for any decoder to settle, and for formats that seek only roughly. */
const PRE_ROLL_SECONDS = 3;
/** Timestamps may stray this far before silence is added or sound dropped to follow them. */
const DRIFT_SECONDS = 0.03;
/** A decoder's first sound comes no later than this after the first packet that it is given. */
const LATEST_START_SECONDS = 0.25;

/**
 * FFmpeg's arguments, up to the output's name, for a track's samples as stereo floats, from `seconds` on.
 * A late start and any gaps are filled with silence, so a sample's index is its time.
 */
export function pcmArguments(
  source: Source,
  track: SoundTrack,
  seconds: number,
  sampleRate: number,
): string[] {
  const { input, graph } = openStereo(source, track, seconds, sampleRate);
  const finish = chainText([filter("aformat", { channel_layouts: "stereo", sample_fmts: "flt" })]);
  return ["-copyts", ...input, "-filter_complex", `${graph},${finish}`, "-f", "f32le"];
}

/** Like `openTrack`, as it is heard: folded to stereo or, for a group, mixed from its microphones. */
function openStereo(
  source: Source,
  track: SoundTrack,
  seconds: number,
  sampleRate: number,
  index = 0,
): Opening {
  if (source.group)
    return openMix(source.group, { start: seconds, end: source.duration }, sampleRate, openStereo);
  const { mix } = track;
  if (mix.kind === "personal")
    return openPersonal(source, track, mix.microphones, seconds, sampleRate, index);
  const { input, graph } = openTrack(source, track, seconds, sampleRate, index);
  return { input, graph: `${graph},${chainText([filter("anull"), ...toStereo(track, mix, seconds)])}` };
}

/** A track whose channels are mixed as a group's microphones are. */
function openPersonal(
  source: Source,
  track: SoundTrack,
  microphones: readonly Pickup[],
  seconds: number,
  sampleRate: number,
  index: number,
): Opening {
  const early = Math.min(seconds, MARGIN_SECONDS);
  const { input, graph } = openTrack(source, track, seconds - early, sampleRate, index);
  const lanes = microphones.map((microphone, channel) => ({
    microphone,
    label: `in${index}channel${channel}`,
  }));
  const split = [
    ...asTwoSides(track),
    filter("aformat", { sample_fmts: "fltp" }),
    // The levels' window would otherwise end the sound early.
    filter("apad", { pad_dur: MARGIN_SECONDS }),
    LONG_FRAMES,
    filter("asplit", { outputs: lanes.length }),
  ];
  const asked = [
    filter("atrim", {
      start_sample: Math.round(early * sampleRate),
      end_sample: Math.max(1, Math.round((early + Math.max(0, source.duration - seconds)) * sampleRate)),
    }),
    filter("asetpts", { expr: "N/SR/TB" }),
  ];
  const chains = [
    `${graph},${link(
      [],
      split,
      lanes.map(({ label }) => `${label}all`),
    )}`,
    ...lanes.map(({ label }, channel) =>
      link([`${label}all`], [pan(`c0=c${channel}|c1=c${channel}`)], [label]),
    ),
    `${mixOf(lanes, lanes, sampleRate)},${chainText(asked)}`,
  ];
  return { input, graph: chains.join(";") };
}

/**
 * An input, which is the run's `index`th, and the start of a filtergraph that gives a track's own channels from
 * `seconds` on. The run needs `-copyts`.
 */
export function openTrack(
  source: Opened,
  track: SoundTrack,
  seconds: number,
  sampleRate: number,
  index = 0,
): Opening {
  const input = inputNear(source, seconds - PRE_ROLL_SECONDS);
  const onClock = [
    filter("asetpts", { expr: clockFrom(source, track, seconds) }),
    filter("aresample", {
      osr: sampleRate,
      async: 1,
      min_hard_comp: DRIFT_SECONDS,
      first_pts: 0,
      ...(track.mix.kind === "layout with LFE" && { lfe_mix_level: 1 }),
    }),
  ];
  if (track.streams.length === 1) return { input, graph: `[${index}:${track.stream}]${chainText(onClock)}` };
  const labels = [`[left${index}]`, `[right${index}]`];
  const sides = track.streams.map(
    (stream, side) => `[${index}:${stream}]${chainText([...onClock, pan(`c${side}=c0`)])}${labels[side]};`,
  );
  // Unlike `amerge`, this goes on when one side ends early.
  return { input, graph: [...sides, ...labels, chainText([filter("amix", { normalize: 0 })])].join("") };
}

/** A whole track as mono floats, in blocks of `samples`. The last may be shorter. */
export async function* monoBlocks(
  source: Source,
  track: SoundTrack,
  { sampleRate, samples }: { sampleRate: number; samples: number },
  signal: AbortSignal,
): AsyncGenerator<Float32Array> {
  const { BYTES_PER_ELEMENT } = Float32Array;
  const args = pcmArguments(source, track, 0, sampleRate);
  for await (const block of readBlocks(args, 2 * samples * BYTES_PER_ELEMENT, { signal }))
    yield toMono(new Float32Array(block.buffer, 0, block.length / BYTES_PER_ELEMENT), sampleRate);
}

/** Like `monoBlocks`, with each of the track's own channels by itself. */
export async function* channelBlocks(
  source: Source,
  track: SoundTrack,
  { sampleRate, samples }: { sampleRate: number; samples: number },
  signal: AbortSignal,
): AsyncGenerator<Float32Array[]> {
  const [{ BYTES_PER_ELEMENT }, { channels }] = [Float32Array, track];
  const { input, graph } = openTrack(source, track, 0, sampleRate);
  const args = ["-copyts", ...input, "-filter_complex", graph, "-f", "f32le"];
  for await (const block of readBlocks(args, channels * samples * BYTES_PER_ELEMENT, { signal })) {
    const values = new Float32Array(block.buffer, 0, block.length / BYTES_PER_ELEMENT);
    yield Array.from({ length: channels }, (_, channel) => {
      const own = new Float32Array(Math.floor(values.length / channels));
      for (let at = 0; at < own.length; at++) own[at] = values[at * channels + channel] ?? 0;
      return own;
    });
  }
}

/**
 * Timestamps that count from `seconds`. When a broadcast changes its sound's format, FFmpeg builds the
 * filters anew, and they must then carry on, not fill the time so far with silence once more.
 */
function clockFrom({ zero, container }: Opened, { gaps }: SoundTrack, seconds: number): string {
  const origin = `round((${zero + seconds})/TB)`;
  if (isIndexed({ container })) return `PTS-${origin}`;
  const firstSound = gaps.find(({ start, end }) => start <= seconds && seconds < end)?.end ?? seconds;
  return `PTS-if(gt(STARTT,${zero + firstSound + LATEST_START_SECONDS}),STARTPTS,${origin})`;
}

/** Filters for what FFmpeg's own downmix, which goes by the layout, would get wrong. */
function toStereo(track: SoundTrack, mix: PlainMix, seconds: number): Filter[] {
  const { channels, layout } = track;
  // Players put mono on both speakers at full level, where FFmpeg's own upmix takes 3 dB off.
  // The first channel of ambisonic sound is all of it, from no direction.
  if (channels === 1 || layout.startsWith("ambisonic")) return [centred(1, 1)];
  if (mix.kind === "layout" || mix.kind === "layout with LFE") return labelledSides(track);
  const stereo = asTwoSides(track);
  if (mix.kind === "centre") return [...stereo, centred(channels, mix.gain)];
  const edges = mix.stretches.flatMap(({ start, end }) => [start - seconds, end - seconds]);
  return [...stereo, filter("stereotools", { phaser: 1, enable: isInside(edges, 0, edges.length) })];
}

function labelledSides(track: SoundTrack): Filter[] {
  return track.channels === 2 && !hasLayout(track) ? [pan("c0=c0|c1=c1")] : [];
}

/** A broadcast may turn from stereo to 5.1, whose centre must not be dropped. */
function asTwoSides(track: SoundTrack): Filter[] {
  return track.channels === 2
    ? [...labelledSides(track), filter("aformat", { channel_layouts: "stereo" })]
    : [];
}

/** Whether FFmpeg has a name for its layout. */
export function hasLayout({ layout }: SoundTrack): boolean {
  return !/unknown|channels/.test(layout);
}

function pan(outputs: string): Filter {
  return filter("pan", { args: `stereo|${outputs}` });
}

function centred(channels: number, gain: number): Filter {
  const all = Array.from({ length: channels }, (_, channel) => `${gain.toFixed(4)}*c${channel}`).join("+");
  return pan(`c0=${all}|c1=${all}`);
}

/** An expression that is 1 when `t` is past an odd number of edges, given that it is past `low` to `high` of them. */
function isInside(edges: readonly number[], low: number, high: number): string {
  if (low === high) return String(low % 2);
  const middle = (low + high) >>> 1;
  return `if(lt(t,${edges[middle]?.toFixed(2)}),${isInside(edges, low, middle)},${isInside(edges, middle + 1, high)})`;
}
