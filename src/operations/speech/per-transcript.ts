import { type Envelope, envelopeOf } from "../../analysis/voice/envelope.ts";
import type { Transcript, Word } from "../../core/speech.ts";
import type { Source } from "../../media/source.ts";
import type { Resources } from "../context.ts";

/**
 * Finds things in a source's words and sound, once for each transcript, as a plan may ask for every one of
 * its segments. A source without words has none.
 */
export function perTranscript<T>(
  find: (envelope: Envelope, transcript: Transcript, source: Source) => T[],
): (resources: Resources, source: Source) => Promise<readonly T[]> {
  const found = new WeakMap<readonly Word[], { fingerprint: string; items: T[] }>();
  return async (resources, source) => {
    const transcript = await resources.transcriptOf(source);
    if (transcript.words.length === 0) return [];
    const known = found.get(transcript.words);
    if (known?.fingerprint === source.fingerprint) return known.items;
    const items = find(await envelopeOf(resources.runtime, source, resources.task), transcript, source);
    found.set(transcript.words, { fingerprint: source.fingerprint, items });
    return items;
  };
}
