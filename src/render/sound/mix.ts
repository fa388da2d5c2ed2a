import { setImmediate } from "node:timers/promises";
import { confined } from "../../compose/sound/sound.ts";
import type { Strip } from "../../compose/strip.ts";
import type { Task } from "../../core/task.ts";
import { type Range, SAMPLE_RATE, toSamples } from "../../core/time.ts";
import { PcmReader } from "../../media/pcm-reader.ts";

/** What is noticed of a mix as it passes. */
export interface MixNotes {
  /** In samples. */
  silences: Range[];
  /** The largest sample, where full scale is 1. */
  peak: number;
}

/** -60 dB. */
const SILENT_BELOW = 0.001;
const SHORTEST_SILENCE = SAMPLE_RATE / 2;

/** A strip's whole sound as interleaved 32-bit floats, a second at a time. It fills in `notes` as it goes. */
export async function* mix(strip: Strip, notes: MixNotes, task: Task): AsyncGenerator<Uint8Array> {
  const length = toSamples(strip.frames, strip.rate);
  const sound = confined(strip.sound, { from: 0, to: length });
  const reader = new PcmReader(task.signal);
  let quietSince = 0;
  const heardAt = (sample: number): void => {
    if (sample - quietSince >= SHORTEST_SILENCE) notes.silences.push({ from: quietSince, to: sample });
    quietSince = sample;
  };
  try {
    for (let from = 0; from < length; from += SAMPLE_RATE) {
      await setImmediate();
      const samples = await sound(reader, { from, to: Math.min(length, from + SAMPLE_RATE) });
      await reader.closeIdle();
      for (let index = 0; index < samples.length; index++) {
        const level = Math.abs(samples[index] ?? 0);
        if (level >= SILENT_BELOW) heardAt(from + (index >> 1));
        if (level > notes.peak) notes.peak = level;
      }
      yield new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength);
      task.report(from / length, "mixing sound");
    }
    heardAt(length);
  } finally {
    await reader.close();
  }
}
