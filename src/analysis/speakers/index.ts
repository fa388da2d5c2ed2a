import { firstIndex } from "../../core/numbers.ts";
import type { Turn } from "../../core/speakers.ts";
import { divide, type Task, unwatched } from "../../core/task.ts";
import { lengthOf, type Range } from "../../core/time.ts";
import type { SoundTrack, Source } from "../../media/source.ts";
import { openSpeakerEmbedder, SPEAKER_MODEL } from "../../models/speakers/index.ts";
import { TICKS_PER_SECOND, toTimes } from "../../models/speech/ticks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { withSpeechSound } from "../speech-sound.ts";
import { findVoiceActivity, voiceActivityKey } from "../voice/activity.ts";
import { envelopeOf } from "../voice/envelope.ts";
import { channelTurns } from "./channels.ts";
import { speakersOf } from "./cluster.ts";
import { piecesOf, SHORTEST_PIECE } from "./pieces.ts";

const VERSION = 1;

/** Who speaks when. Speakers are S1, S2 and so on, in the order in which they first speak. */
export async function findTurns(
  runtime: Runtime,
  source: Source,
  count: number | undefined,
  task: Task,
): Promise<Turn[]> {
  const track = source.sound;
  if (!track) return [];
  const byLevels = await channelTurns(runtime, source, unwatched(task.signal));
  const microphones = new Set(byLevels.map(({ speaker }) => speaker)).size;
  // Another count means that people share a microphone, which only their voices can tell.
  if (microphones > 0 && (count ?? microphones) === microphones) return byLevels;
  const part = divide(task, [9, 1]);
  const activity = await findVoiceActivity(runtime, source, unwatched(task.signal));
  const all = piecesOf(activity, (await envelopeOf(runtime, source, unwatched(task.signal))).power);
  const pieces = all.filter((piece) => lengthOf(piece) >= SHORTEST_PIECE);
  if (count === 1 || pieces.length < 2) return all.map((piece) => ({ ...toTimes(piece), speaker: "S1" }));

  const key = ["speaker-embeddings", VERSION, SPEAKER_MODEL.sha256, ...voiceActivityKey(source)];
  const vectors = await runtime.cache.remember(key, part(0), (shared) =>
    embeddingsOf(runtime, source, track, pieces, shared),
  );
  const samples = vectors.map((vector, at) => ({
    vector,
    seconds: lengthOf(pieces[at] ?? { from: 0, to: 0 }) / TICKS_PER_SECOND,
  }));
  const numbers = await speakersOf(samples, count, part(1));
  const order = [...new Set(numbers)];
  return all.flatMap((piece) => {
    // A piece that is too short to tell goes with the nearest in which the detector hears the same voice.
    const next = firstIndex(pieces, ({ from }) => from >= piece.from);
    const like = [0, -1, 1, -2, 2].map((step) => next + step).find((at) => pieces[at]?.voice === piece.voice);
    return like === undefined
      ? []
      : { ...toTimes(piece), speaker: `S${order.indexOf(numbers[like] ?? 0) + 1}` };
  });
}

async function embeddingsOf(
  runtime: Runtime,
  source: Source,
  track: SoundTrack,
  pieces: readonly Range[],
  task: Task,
): Promise<Float32Array[]> {
  const embed = await openSpeakerEmbedder(runtime, task);
  return withSpeechSound(runtime, source, track, task.signal, (soundFile) =>
    runtime.heavy(task.signal, () => embed(soundFile, pieces, task)),
  );
}
