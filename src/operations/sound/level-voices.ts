import { levellingGains, type Voices } from "../../analysis/levels/gains.ts";
import { SAMPLES_PER_TICK, weightedPower } from "../../analysis/levels/power.ts";
import { findVoiceActivity, voiceActivityKey } from "../../analysis/voice/activity.ts";
import { envelopeOf } from "../../analysis/voice/envelope.ts";
import { phrasesOf } from "../../analysis/voice/solos.ts";
import { vowelsIn } from "../../analysis/voice/sounds.ts";
import { add, applyGain, type Sound, withGain } from "../../compose/sound/sound.ts";
import { sourceSound } from "../../compose/source-strip.ts";
import { isVoice, type Strip, secondsOf } from "../../compose/strip.ts";
import { memo } from "../../core/memo.ts";
import { clamp } from "../../core/numbers.ts";
import { type Task, unwatched } from "../../core/task.ts";
import type { Interval, Range } from "../../core/time.ts";
import { type Source, trackOf } from "../../media/source.ts";
import { ticksIn, toTicks, toTimes } from "../../models/speech/ticks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { defineEffect } from "../definition.ts";
import { heardIn } from "../speech/spoken-words.ts";
import { nonVoiceTest, withSoundIn, withSourcesProcessed } from "./sources.ts";

const VERSION = 2;

/** What a render has measured, by its signal. Its many clips of one source share that source's gains. */
const measured = new WeakMap<AbortSignal, Map<string | Strip, Promise<Float32Array>>>();

export const levelVoices = defineEffect({
  name: "level_voices",
  summary:
    "Brings quiet speakers up to the loud one, and leaves the pauses alone. " +
    "On a clip it levels within that file; on the programme, across all files.",
  fields: {},
  example: {},
  follows: "sound",
  apply(strip, window, _, { runtime }) {
    const isProgramme = strip.heard().some(({ clip }) => clip !== undefined);
    return withSoundIn(
      strip,
      window,
      isProgramme ? levelledMix(strip, runtime) : levelledSources(strip, runtime),
    );
  },
});

/** A clip may hold only the quiet speaker, so its whole source is measured. */
function levelledSources(strip: Strip, runtime: Runtime): Sound {
  const measure = async (source: Source, task: Task): Promise<Float32Array> => {
    const power = await weightedPower(sourceSound(source), toTicks(source.duration), task.signal);
    return levellingGains(power, await voicesIn(runtime, source, task));
  };
  return withSourcesProcessed(strip, {
    async apply(samples, source, range, signal) {
      const key = ["levelling", VERSION, voiceActivityKey(source)];
      const gains = await onceFor(signal, trackOf(source), () =>
        runtime.cache.remember(key, unwatched(signal), (task) => measure(source, task)),
      );
      await applyGain(samples, range, (sample) => gainAt(gains, sample));
    },
  });
}

/** The voices are measured as they are mixed, so that no microphone's bleed is taken for a quiet speaker. */
function levelledMix(strip: Strip, runtime: Runtime): Sound {
  const isNonVoice = nonVoiceTest(strip);
  const hasOthers = !strip.heard().every(isVoice);
  const voices = hasOthers
    ? withSourcesProcessed(strip, {
        apply: (samples, source) => void (isNonVoice(source) && samples.fill(0)),
      })
    : strip.sound;
  const measure = async (task: Task): Promise<Float32Array> => {
    const found = new Map<string, Promise<Voices>>();
    const played = async (kind: keyof Voices): Promise<Range[]> => {
      const intervalsOf = async (source: Source): Promise<Interval[]> =>
        (await memo(found, trackOf(source), () => voicesIn(runtime, source, task)))[kind].map(toTimes);
      return (await heardIn(strip, intervalsOf)).map(ticksIn);
    };
    const power = await weightedPower(voices, toTicks(secondsOf(strip)), task.signal);
    return levellingGains(power, {
      voiced: await played("voiced"),
      vowels: await played("vowels"),
      phrases: await played("phrases"),
    });
  };
  return async (reader, range) => {
    const gains = await onceFor(reader.signal, strip, () => measure(unwatched(reader.signal)));
    if (!hasOthers) return withGain(voices, (sample) => gainAt(gains, sample))(reader, range);
    const samples = await strip.sound(reader, range);
    add(samples, await withGain(voices, (sample) => gainAt(gains, sample) - 1)(reader, range), 0);
    return samples;
  };
}

/** A distant voice may be doubtful, but so may a noise. Only sure voices decide a level. */
async function voicesIn(runtime: Runtime, source: Source, task: Task): Promise<Voices> {
  const { voiced, doubtful, solos } = await findVoiceActivity(runtime, source, task);
  const all = [...voiced, ...doubtful].sort((a, b) => a.from - b.from);
  return {
    voiced: all,
    vowels: vowelsIn(await envelopeOf(runtime, source, task), voiced),
    phrases: phrasesOf(solos),
  };
}

function onceFor(
  signal: AbortSignal,
  key: string | Strip,
  measure: () => Promise<Float32Array>,
): Promise<Float32Array> {
  return memo(
    memo(measured, signal, () => new Map()),
    key,
    measure,
  );
}

function gainAt(gains: Float32Array, sample: number): number {
  const position = clamp(sample / SAMPLES_PER_TICK - 0.5, 0, gains.length - 1);
  const before = gains[Math.floor(position)] ?? 1;
  return before + (position % 1) * ((gains[Math.ceil(position)] ?? 1) - before);
}
