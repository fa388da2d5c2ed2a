import { join } from "node:path";
import type { Transcript } from "../core/speech.ts";
import { divide, type Task } from "../core/task.ts";
import { pcmArguments } from "../media/pcm.ts";
import { runFfmpeg } from "../media/run.ts";
import type { Source } from "../media/source.ts";
import { installWhisper, transcribe, whisperIdentity } from "../models/whisper/index.ts";
import type { Key } from "../runtime/cache.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface SpeechHints {
  language?: string | undefined;
  vocabulary?: readonly string[] | undefined;
}

/** All that decides a transcript. */
function speechKey({ settings }: Runtime, source: Source, { language, vocabulary = [] }: SpeechHints): Key {
  return [
    "speech",
    whisperIdentity(settings),
    source.fingerprint,
    source.sound?.stream,
    language,
    vocabulary,
  ];
}

/** The words of a source, on its clock. */
export async function findSpeech(
  runtime: Runtime,
  source: Source,
  hints: SpeechHints,
  task: Task,
): Promise<Transcript> {
  const { cache, heavy } = runtime;
  const track = source.sound;
  if (!track) return { language: null, words: [] };
  return cache.remember(speechKey(runtime, source, hints), task, async (shared) => {
    const { signal } = shared;
    const part = divide(shared, [1, 9]);
    // A download is no reason to hold a turn at the processor.
    await installWhisper(runtime, part(0));
    return heavy(signal, () =>
      cache.withScratch(async (folder) => {
        const pcmFile = join(folder, "speech.pcm");
        const format = { sampleRate: 16_000, channels: 1, encoding: "s16le" } as const;
        await runFfmpeg([...pcmArguments(source, track, 0, format), `file:${pcmFile}`], { signal });
        return transcribe({ pcmFile, ...hints }, runtime, part(1));
      }),
    );
  });
}
