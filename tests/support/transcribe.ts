import { openSource } from "../../src/analysis/open-source.ts";
import { findSpeech } from "../../src/analysis/speech.ts";
import { unwatched } from "../../src/core/task.ts";
import { make } from "./media.ts";

/** The words in what these FFmpeg inputs and filters give. */
export async function transcriptOf(runtime, ffmpegArguments, hints = {}, task = unwatched()) {
  const file = await make("sound.wav", ffmpegArguments, "-vn -ac 1 -ar 16000");
  return findSpeech(runtime, await openSource(runtime, file, unwatched()), hints, task);
}
