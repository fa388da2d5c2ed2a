import { SAMPLE_RATE } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import { sourceSound } from "../source-strip.ts";
import type { Sound } from "./sound.ts";
import { ALWAYS_ON, mixed, NEVER_OFF } from "./sound.ts";

/** A source's sound, repeated without end. */
export function looped(source: Source): Sound {
  const sound = sourceSound(source);
  const length = Math.round(source.duration * SAMPLE_RATE);
  return (reader, range) => {
    const first = Math.max(0, Math.floor(range.from / length));
    const rounds = Array.from(
      { length: Math.ceil(range.to / length) - first },
      (_, round) => (first + round) * length,
    );
    return mixed(rounds.map((offset) => ({ sound, offset, rise: ALWAYS_ON, fall: NEVER_OFF })))(
      reader,
      range,
    );
  };
}
