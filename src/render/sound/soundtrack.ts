import { pipeline } from "node:stream/promises";
import { confined } from "../../compose/sound/sound.ts";
import type { Strip } from "../../compose/strip.ts";
import { roundTo } from "../../core/numbers.ts";
import { Failure } from "../../core/problem.ts";
import type { Task } from "../../core/task.ts";
import { type Range, SAMPLE_RATE, toSamples } from "../../core/time.ts";
import { chainText, type Filter, filter } from "../../media/filter.ts";
import { localInput } from "../../media/inputs.ts";
import { CHANNELS, PcmReader } from "../../media/pcm-reader.ts";
import { runLines, start } from "../../media/run.ts";

export interface SoundReport {
  /** In LUFS; null for silence. */
  loudness: number | null;
  /** In samples. */
  silences: Range[];
}

interface Job {
  strip: Strip;
  /** FFmpeg's arguments for the codec. */
  codec: readonly string[];
  path: string;
  task: Task;
}

/** -60 dB. */
const SILENT_BELOW = 0.001;
const SHORTEST_SILENCE = SAMPLE_RATE / 2;
/** What `ebur128` reports when nothing passes its gate. */
const GATED_LUFS = -70;
const MOST_TRUE_PEAK = -1.05;
const LOUDNESS_TOLERANCE = 0.25;
const MOST_ATTEMPTS = 6;

/** Mixes and encodes the whole programme's sound in one stream, so that no join can add or lose a sample. */
export async function renderSoundtrack(job: Job, loudness: number | undefined): Promise<SoundReport> {
  // A mix can pass full scale, where a decoder would clip it. Below that, the limiter changes nothing.
  const plain = await encode(job, [limiter(0)]);
  return loudness === undefined || plain.loudness === null
    ? plain
    : normalise(job, plain, loudness - plain.loudness, loudness);
}

/** Limiting lowers loudness and encoding raises peaks, so each try is measured as a listener would get it. */
async function normalise(
  job: Job,
  plain: SoundReport,
  firstGain: number,
  target: number,
): Promise<SoundReport> {
  let [gain, ceiling] = [firstGain, -1.6];
  for (let attempt = 1; ; attempt++) {
    // Peaks between samples show at four times the rate.
    const limit = [resample(4 * SAMPLE_RATE), limiter(ceiling), resample(SAMPLE_RATE)];
    await encode(job, [filter("volume", { volume: `${gain}dB` }), ...limit]);
    const args = [
      "-v",
      "info",
      ...localInput(job.path, "mov"),
      "-af",
      chainText([meter("true")]),
      "-f",
      "null",
      "-",
    ];
    const log = await runLines("ffmpeg", args, job.task, () => {});
    const [loudness, peak] = [summary(log, "I"), summary(log, "Peak")];
    const onTarget = Math.abs(loudness - target) <= LOUDNESS_TOLERANCE && peak <= MOST_TRUE_PEAK;
    if (onTarget || attempt === MOST_ATTEMPTS) return { ...plain, loudness };
    // Once the limiter is at work, a decibel of gain buys less than a decibel of loudness.
    const yieldPerDecibel = attempt > 1 && loudness < target ? 0.6 : 1;
    gain = roundTo(gain + (target - loudness) / yieldPerDecibel, 2);
    if (peak > MOST_TRUE_PEAK) ceiling -= peak - MOST_TRUE_PEAK + 0.2;
  }
}

async function encode({ strip, codec, path, task }: Job, filters: readonly Filter[]): Promise<SoundReport> {
  const input = ["-f", "f32le", "-ar", String(SAMPLE_RATE), "-ac", String(CHANNELS), "-i", "pipe:0"];
  const output = ["-af", chainText([...filters, meter("none")]), ...codec, "-f", "mp4", `file:${path}`];
  const encoder = await start("ffmpeg", ["-v", "info", "-y", ...input, ...output], task);
  const silences: Range[] = [];
  try {
    await pipeline(mix(strip, silences, task), encoder.stdin);
  } catch (error) {
    // If the encoder ended first, its own failure is the cause.
    if (!(error instanceof Failure)) await encoder.done;
    encoder.stop();
    throw error;
  }
  const loudness = summary(await encoder.done, "I");
  return { loudness: loudness > GATED_LUFS ? loudness : null, silences };
}

async function* mix(strip: Strip, silences: Range[], task: Task): AsyncGenerator<Uint8Array> {
  const length = toSamples(strip.frames, strip.rate);
  const sound = confined(strip.sound, { from: 0, to: length });
  const reader = new PcmReader(task.signal);
  let quietSince = 0;
  const heardAt = (sample: number): void => {
    if (sample - quietSince >= SHORTEST_SILENCE) silences.push({ from: quietSince, to: sample });
    quietSince = sample;
  };
  try {
    for (let from = 0; from < length; from += SAMPLE_RATE) {
      const samples = await sound(reader, { from, to: Math.min(length, from + SAMPLE_RATE) });
      for (let index = 0; index < samples.length; index++) {
        if (Math.abs(samples[index] ?? 0) >= SILENT_BELOW) heardAt(from + (index >> 1));
      }
      yield new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength);
      task.report(from / length, "mixing sound");
    }
    heardAt(length);
  } finally {
    await reader.close();
  }
}

function limiter(decibels: number): Filter {
  return filter("alimiter", { limit: 10 ** (decibels / 20), level: 0, latency: 1 });
}

function resample(rate: number): Filter {
  return filter("aresample", { osr: rate });
}

function meter(peak: "none" | "true"): Filter {
  return filter("ebur128", { framelog: "verbose", peak });
}

/** A figure from the summary that `ebur128` logs when it ends. */
function summary(log: string, name: "I" | "Peak"): number {
  return Number([...log.matchAll(new RegExp(` ${name}: +(\\S+)`, "g"))].at(-1)?.[1]);
}
