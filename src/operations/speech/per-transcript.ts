import { type Envelope, envelopeOf } from "../../analysis/voice/envelope.ts";
import type { Transcript, Word } from "../../core/speech.ts";
import { type Source, trackOf } from "../../media/source.ts";
import type { Resources } from "../context.ts";

/** What is known of one source's speech. */
interface Speech extends Transcript, Pick<Resources, "runtime" | "task"> {
  source: Source;
  envelope: Envelope;
}

/** Finds something in a source's words and sound, once for each transcript, as a plan may ask for each segment. */
export function perTranscript<T>(
  find: (speech: Speech) => T | Promise<T>,
): (resources: Resources, source: Source) => Promise<T> {
  const found = new WeakMap<readonly Word[], { track: string; result: T }>();
  return async (resources, source) => {
    const { runtime, task } = resources;
    const { language, words } = await resources.transcriptOf(source);
    const known = found.get(words);
    if (known?.track === trackOf(source)) return known.result;
    const envelope = await envelopeOf(runtime, source, task);
    const result = await find({ language, words, runtime, task, source, envelope });
    found.set(words, { track: trackOf(source), result });
    return result;
  };
}
