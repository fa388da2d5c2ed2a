import type { Transcript } from "../core/speech.ts";
import { divide, type Task, unwatched } from "../core/task.ts";
import type { Range } from "../core/time.ts";
import { type Source, trackOf } from "../media/source.ts";
import { type Draft, preload, readAlone, speechIdentity, transcribe } from "../models/speech/index.ts";
import { modelInSettings, modelNamed, type SpeechModel } from "../models/speech/models.ts";
import { TICKS_PER_SECOND } from "../models/speech/ticks.ts";
import type { Guess } from "../models/whisper/listen.ts";
import type { Key } from "../runtime/cache.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { withSpeechSound } from "./speech-sound.ts";
import { findVoiceActivity } from "./voice/activity.ts";
import { envelopeOf } from "./voice/envelope.ts";
import { vowelsIn } from "./voice/sounds.ts";

export interface SpeechHints {
  /** A name that `modelNamed` knows. Default: the model in the settings. */
  speech_model?: string | undefined;
  language?: string | undefined;
  vocabulary?: readonly string[] | undefined;
  /** How many people speak. It does not bear on the words. */
  speakers?: number | undefined;
}

function modelFor({ settings }: Runtime, { speech_model = "" }: SpeechHints): SpeechModel {
  return modelNamed(speech_model) ?? modelInSettings(settings);
}

/** Names the model that these hints choose, and the version of all that it is run with. */
export function modelIdentity(runtime: Runtime, hints: SpeechHints): string {
  return speechIdentity(modelFor(runtime, hints), runtime.settings);
}

/** All that decides a transcript. */
function speechKey(runtime: Runtime, source: Source, hints: SpeechHints): Key {
  return ["speech", modelIdentity(runtime, hints), trackOf(source), hints.language, hints.vocabulary ?? []];
}

/** The words of a source, on its clock. */
export async function findSpeech(
  runtime: Runtime,
  source: Source,
  hints: SpeechHints,
  task: Task,
): Promise<Transcript> {
  const track = source.sound;
  if (!track) return { language: null, words: [] };
  const { language, vocabulary } = hints;
  const model = modelFor(runtime, hints);
  return runtime.cache.remember(speechKey(runtime, source, hints), task, (shared) => {
    const part = divide(shared, [1, 9]);
    const { signal } = shared;
    // If the model cannot be loaded, `transcribe` finds that out again, and says so.
    preload(model, runtime, unwatched(signal)).catch(() => {});
    return withSpeechSound(runtime, source, track, signal, async (soundFile) => {
      const activity = await findVoiceActivity(runtime, source, part(0));
      const envelope = await envelopeOf(runtime, source, unwatched(signal));
      // No word may end after the source does, as one would in a last tick that is incomplete.
      const power = envelope.power.subarray(0, Math.floor(source.duration * TICKS_PER_SECOND));
      const listening = { ...activity, power, vowels: vowelsIn(envelope, activity.voiced) };
      const request = { model, soundFile, listening, language, vocabulary };
      const onDraft = (draft: () => Draft): unknown => runtime.interim.set(draftName(source), draft);
      return transcribe(request, runtime, part(1), onDraft).finally(() =>
        runtime.interim.delete(draftName(source)),
      );
    });
  });
}

/** The first words of a source that is being transcribed by this server now. */
export function transcriptSoFar({ interim }: Runtime, source: Source): Draft | undefined {
  return (interim.get(draftName(source)) as (() => Draft) | undefined)?.();
}

function draftName(source: Source): string {
  return `speech ${trackOf(source)}`;
}

/** What Whisper writes for each of some short ranges of a source's ticks, when it hears nothing else. */
export async function readSounds(
  runtime: Runtime,
  source: Source,
  sounds: readonly Range[],
  language: string | undefined,
  task: Task,
): Promise<Guess[]> {
  const track = source.sound;
  if (!track || sounds.length === 0) return [];
  return runtime.cache.remember([...speechKey(runtime, source, { language }), sounds], task, (shared) =>
    withSpeechSound(runtime, source, track, shared.signal, (soundFile) =>
      readAlone({ model: modelFor(runtime, {}), soundFile, language }, sounds, runtime, shared),
    ),
  );
}
