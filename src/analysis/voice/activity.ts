import { type Task, unwatched } from "../../core/task.ts";
import { overlapping, type Range, runsOf, shift } from "../../core/time.ts";
import { type Source, trackOf } from "../../media/source.ts";
import { toTicks } from "../../models/speech/ticks.ts";
import { VOICE_MODEL } from "../../models/voice/index.ts";
import type { Key } from "../../runtime/cache.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type Envelope, envelopeOf } from "./envelope.ts";
import { voiceProbabilities } from "./probabilities.ts";
import { LEAST_TIMBRE_RANGE, louderTicks, timbreRange } from "./sounds.ts";

/** Where the voice detector hears somebody. Each list is in ticks, in order and without overlaps. */
export interface VoiceActivity {
  /** Where it is sure. These run on through short pauses. */
  readonly voiced: readonly Range[];
  /** Where it is not: a distant "yeah" or a whisper, but also some music and noise. */
  readonly doubtful: readonly Range[];
  /** Where it hears one voice alone. */
  readonly solos: readonly Solo[];
}

export interface Solo extends Range {
  /** The detector tells voices apart only within a window, so no two windows share a number. */
  readonly voice: number;
}

const VERSION = 3;
const NO_VOICE: VoiceActivity = { voiced: [], doubtful: [], solos: [] };

/** Of the length that the model was trained on. */
const WINDOWS = { ticks: 1000, step: 1000 };

const PROBABLE = 0.5;
/** A voiced run must reach this probability somewhere. Animals and instruments stay below it. */
const SURE = 0.85;

// Of the louder half of a voiced run.
const LEAST_PITCHED_TICKS = 6;
const LEAST_PITCHED_SHARE = 0.3;

export function voiceActivityKey(source: Source): Key {
  return ["voice-activity", VERSION, VOICE_MODEL.sha256, trackOf(source)];
}

export async function findVoiceActivity(
  runtime: Runtime,
  source: Source,
  task: Task,
): Promise<VoiceActivity> {
  if (!source.sound) return NO_VOICE;
  return runtime.cache.remember(voiceActivityKey(source), task, (shared) => listen(runtime, source, shared));
}

/** The number of the window in which the detector heard a solo. */
export function windowOf({ voice }: Solo): number {
  return Math.floor(voice / WINDOWS.step);
}

/** The detector's edges are this many ticks wide, so a voice that ends at a cut reaches a little past it. */
const EDGE = 20;

/** Whether a voice is heard between two times, in seconds. */
export function hasVoice({ voiced }: VoiceActivity, start: number, end: number): boolean {
  const [from, to] = [toTicks(start), toTicks(end)];
  const edge = Math.min(EDGE, (to - from) / 3);
  return overlapping(voiced, { from: from + edge, to: to - edge }).length > 0;
}

async function listen(runtime: Runtime, source: Source, task: Task): Promise<VoiceActivity> {
  const solos: Solo[] = [];
  const onSoloists = (start: number, soloists: Uint8Array): unknown =>
    solos.push(...solosIn(soloists, start));
  const [probabilities, envelope] = await Promise.all([
    voiceProbabilities(runtime, source, { ...WINDOWS, onSoloists }, task),
    envelopeOf(runtime, source, unwatched(task.signal)),
  ]);
  const runs = runsOf({ from: 0, to: probabilities.length }, (tick) => (probabilities[tick] ?? 0) > PROBABLE);
  const isVoice = (run: Range): boolean =>
    probabilities.subarray(run.from, run.to).some((value) => value > SURE) && isLikeVoice(envelope, run);
  const voiced = new Set(runs.filter(isVoice));
  return { voiced: [...voiced], doubtful: runs.filter((run) => !voiced.has(run)), solos };
}

/** The solos of a window that begins at the tick `start`, in order. */
function solosIn(soloists: Uint8Array, start: number): Solo[] {
  const solosOf = (voice: number): Solo[] => {
    const runs = runsOf({ from: 0, to: soloists.length }, (tick) => soloists[tick] === voice);
    return runs.map((run) => ({ ...shift(run, start), voice: start + voice }));
  };
  const voices = [...new Set(soloists)].filter((voice) => voice > 0);
  return voices.flatMap(solosOf).sort((a, b) => a.from - b.from);
}

/** The model takes beeps and gusts for speech. But a gust has no pitch, and a beep's timbre never changes. */
function isLikeVoice(envelope: Envelope, run: Range): boolean {
  const loud = louderTicks(envelope, run);
  const pitched = loud.filter((tick) => envelope.pitch[tick]);
  return (
    pitched.length >= Math.max(LEAST_PITCHED_TICKS, LEAST_PITCHED_SHARE * loud.length) &&
    timbreRange(envelope, run) > LEAST_TIMBRE_RANGE
  );
}
