import { join } from "node:path";
import type { Transcript } from "../core/speech.ts";
import { divide, type Task, unwatched } from "../core/task.ts";
import type { Range } from "../core/time.ts";
import { pcmArguments } from "../media/pcm.ts";
import { runFfmpeg } from "../media/run.ts";
import type { SoundTrack, Source } from "../media/source.ts";
import { trackOf } from "../media/source.ts";
import { SAMPLE_RATE } from "../models/speech/ticks.ts";
import { installWhisper, readAlone, transcribe, whisperIdentity } from "../models/whisper/index.ts";
import type { Guess } from "../models/whisper/listen.ts";
import type { Key } from "../runtime/cache.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { findVoiceActivity } from "./voice/activity.ts";
import { envelopeOf } from "./voice/envelope.ts";
import { vowelsIn } from "./voice/sounds.ts";

export interface SpeechHints {
  language?: string | undefined;
  vocabulary?: readonly string[] | undefined;
}

/** All that decides a transcript. */
function speechKey({ settings }: Runtime, source: Source, { language, vocabulary = [] }: SpeechHints): Key {
  return ["speech", whisperIdentity(settings), trackOf(source), language, vocabulary];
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
  return runtime.cache.remember(speechKey(runtime, source, hints), task, async (shared) => {
    const part = divide(shared, [1, 1, 8]);
    // A download is no reason to hold a turn at the processor.
    await installWhisper(runtime, part(0));
    const { voiced } = await findVoiceActivity(runtime, source, part(1));
    const vowels = vowelsIn(await envelopeOf(runtime, source, unwatched(shared.signal)), voiced);
    return withPcmFile(runtime, source, track, shared, (pcmFile) =>
      transcribe({ pcmFile, voiced, vowels, ...hints }, runtime, part(2)),
    );
  });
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
  return runtime.cache.remember(
    [...speechKey(runtime, source, { language }), sounds],
    task,
    async (shared) => {
      await installWhisper(runtime, shared);
      return withPcmFile(runtime, source, track, shared, (pcmFile) =>
        readAlone({ pcmFile, language }, sounds, runtime, shared),
      );
    },
  );
}

/** Runs heavy work on a track, decoded into the form that Whisper reads. */
function withPcmFile<T>(
  { cache, heavy }: Runtime,
  source: Source,
  track: SoundTrack,
  { signal }: Task,
  work: (pcmFile: string) => Promise<T>,
): Promise<T> {
  return heavy(signal, () =>
    cache.withScratch(async (folder) => {
      const pcmFile = join(folder, "speech.pcm");
      const format = { sampleRate: SAMPLE_RATE, channels: 1, encoding: "s16le" } as const;
      await runFfmpeg([...pcmArguments(source, track, 0, format), `file:${pcmFile}`], { signal });
      return work(pcmFile);
    }),
  );
}
