import { lengthOf, overlapping, type Range } from "../../core/time.ts";
import { levelOf } from "../../models/speech/pauses.ts";
import type { Solo, VoiceActivity } from "../voice/activity.ts";
import { joinedSolos } from "../voice/solos.ts";

// In ticks.
/** Less than this says little of who speaks. */
export const SHORTEST_PIECE = 40;
/** The detector misses some changes of speaker, so no piece is longer than this. */
const LONGEST_PIECE = 280;
/** A cut is made where this much on each side is quietest. */
const QUIET_REACH = 8;

/** Short ranges of ticks, in order, in each of which one person probably speaks. `power` is each tick's. */
export function piecesOf({ solos, voiced }: VoiceActivity, power: Float32Array): Solo[] {
  const divided = (range: Range): Range[] => {
    if (lengthOf(range) <= LONGEST_PIECE) return [range];
    const margin = Math.floor(LONGEST_PIECE / 3);
    const levelAt = (tick: number): number => levelOf(power, tick - QUIET_REACH, tick + QUIET_REACH);
    let cut = range.from + margin;
    for (let tick = cut; tick <= range.to - margin; tick++) if (levelAt(tick) < levelAt(cut)) cut = tick;
    return [...divided({ from: range.from, to: cut }), ...divided({ from: cut, to: range.to })];
  };
  return joinedSolos(solos, (last, next) => last.voice === next.voice)
    .filter((solo) => overlapping(voiced, solo).length > 0)
    .flatMap(({ voice, ...range }) => divided(range).map((piece) => ({ ...piece, voice })));
}
