import { quantile } from "../../core/numbers.ts";
import { type Task, unwatched } from "../../core/task.ts";
import { eachFrame, overlapping, type Range } from "../../core/time.ts";
import { monoBlocks } from "../../media/pcm.ts";
import { type SoundTrack, type Source, trackOf } from "../../media/source.ts";
import { openVoiceDetector, VOICE_MODEL } from "../../models/voice/index.ts";
import { SAMPLE_RATE, TICK_SAMPLES, TICKS_PER_SECOND } from "../../models/whisper/config.ts";
import { runsOf, toTicks } from "../../models/whisper/ticks.ts";
import type { Key } from "../../runtime/cache.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type Envelope, envelopeOf } from "./envelope.ts";

/** Where the voice detector hears somebody. Each list is in ticks, in order and without overlaps. */
export interface VoiceActivity {
  /** Where it is sure. These run on through short pauses. */
  readonly voiced: readonly Range[];
  /** Where there may be a faint or brief voice, such as a distant "yeah". Music and noise get in too. */
  readonly doubtful: readonly Range[];
}

const VERSION = 1;
const NO_VOICE: VoiceActivity = { voiced: [], doubtful: [] };

/** The length that the model was trained on. */
const LONG_WINDOW = 1000;
/** With less context the model gives a lone word more weight. These windows overlap by half. */
const SHORT_WINDOW = 500;
const BLOCK = { sampleRate: SAMPLE_RATE, samples: LONG_WINDOW * TICK_SAMPLES };

// Probabilities.
const VOICED = 0.5;
/** A voiced run must reach this somewhere. Animals and instruments stay below it. */
const SURE = 0.85;
const DOUBTFUL = 0.33;

/** A window gets a second look only if this many of its ticks are not voiced. */
const LEAST_UNVOICED = 50;

// Of the louder half of a voiced run.
const LEAST_PITCHED_TICKS = 6;
const LEAST_PITCHED_SHARE = 0.3;
const LEAST_TIMBRE_RATIO = 1.1;

export function voiceActivityKey(source: Source): Key {
  return ["voice-activity", VERSION, VOICE_MODEL.sha256, trackOf(source)];
}

export async function findVoiceActivity(
  runtime: Runtime,
  source: Source,
  task: Task,
): Promise<VoiceActivity> {
  const track = source.sound;
  if (!track) return NO_VOICE;
  return runtime.cache.remember(voiceActivityKey(source), task, (shared) =>
    listen(runtime, source, track, shared),
  );
}

/** Whether a voice is heard between two times, in seconds. Undefined if the cache does not know. */
export function cachedHasVoice(
  { cache }: Runtime,
  source: Source,
  start: number,
  end: number,
): boolean | undefined {
  const activity = source.sound ? cache.get<VoiceActivity>(voiceActivityKey(source)) : NO_VOICE;
  return activity && hasVoice(activity, start, end);
}

/** The detector's edges are this many ticks wide, so a voice that ends at a cut reaches a little past it. */
const EDGE = 20;

/** Whether a voice is heard between two times, in seconds. */
export function hasVoice({ voiced }: VoiceActivity, start: number, end: number): boolean {
  const [from, to] = [toTicks(start), toTicks(end)];
  const edge = Math.min(EDGE, (to - from) / 3);
  return overlapping(voiced, { from: from + edge, to: to - edge }).length > 0;
}

async function listen(
  runtime: Runtime,
  source: Source,
  track: SoundTrack,
  task: Task,
): Promise<VoiceActivity> {
  const detect = await openVoiceDetector(runtime, task);
  const ticks = Math.ceil(source.duration * TICKS_PER_SECOND);
  const long = new Float32Array(ticks);
  const [shortTotals, shortCounts] = [new Float32Array(ticks), new Uint8Array(ticks)];

  // The latest two blocks, which end at the tick `end`.
  let [recent, end] = [new Float32Array(), 0];
  const windowTo = async (to: number, length: number): Promise<{ from: number; heard: Float32Array }> => {
    const from = Math.max(to - length, 0);
    const sampleAt = (tick: number): number => recent.length - (end - tick) * TICK_SAMPLES;
    return { from, heard: await detect(recent.slice(sampleAt(from), sampleAt(to)), length, task) };
  };

  for await (const block of monoBlocks(source, track, BLOCK, task.signal)) {
    const start = end;
    end = Math.min(start + Math.floor(block.length / TICK_SAMPLES), ticks);
    if (end === start) break;
    recent = joined(recent.subarray(-BLOCK.samples), block.subarray(0, (end - start) * TICK_SAMPLES));

    const { from, heard } = await windowTo(end, LONG_WINDOW);
    long.set(heard.subarray(start - from), start);
    for (let last = start; last < end; last += SHORT_WINDOW / 2) {
      const to = Math.min(last + SHORT_WINDOW / 2, end);
      const unvoiced = long.subarray(Math.max(to - SHORT_WINDOW, 0), to).filter((value) => value < SURE);
      if (unvoiced.length < LEAST_UNVOICED || (to < SHORT_WINDOW && to < end)) continue;
      const second = await windowTo(to, SHORT_WINDOW);
      for (const [index, value] of second.heard.entries()) {
        const tick = second.from + index;
        shortTotals[tick] = (shortTotals[tick] ?? 0) + value;
        shortCounts[tick] = (shortCounts[tick] ?? 0) + 1;
      }
    }
    task.report(end / ticks, "Finding voices");
  }

  const whole = { from: 0, to: ticks };
  const probable = runsOf(whole, (tick) => (long[tick] ?? 0) > VOICED);
  const secondLook = (tick: number): number => (shortTotals[tick] ?? 0) / (shortCounts[tick] || 1);
  const isSure = ({ from, to }: Range): boolean => long.subarray(from, to).some((value) => value > SURE);
  const envelope = await envelopeOf(runtime, source, unwatched(task.signal));
  return {
    voiced: probable.filter((run) => isSure(run) && isLikeVoice(envelope, run)),
    doubtful: runsOf(whole, (tick) => (long[tick] ?? 0) > VOICED || secondLook(tick) > DOUBTFUL),
  };
}

/** The model takes beeps and gusts for speech. But a gust has no pitch, and a beep's timbre never changes. */
function isLikeVoice({ power, pitch, brightness }: Envelope, run: Range): boolean {
  const middling = quantile(power.subarray(run.from, run.to), 0.5);
  const faintest = Math.max(middling, quantile(power.subarray(run.from, run.to), 0.95) / 100);
  const loud = eachFrame(run, (tick) => tick).filter((tick) => (power[tick] ?? 0) >= faintest);
  const pitched = loud.filter((tick) => pitch[tick]);
  const timbres = loud.map((tick) => brightness[tick] ?? 0);
  return (
    pitched.length >= Math.max(LEAST_PITCHED_TICKS, LEAST_PITCHED_SHARE * loud.length) &&
    quantile(timbres, 0.85) > LEAST_TIMBRE_RATIO * quantile(timbres, 0.15)
  );
}

function joined(first: Float32Array, second: Float32Array): Float32Array<ArrayBuffer> {
  const both = new Float32Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}
