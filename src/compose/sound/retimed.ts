import { fpsOf, type Rate, SAMPLE_RATE, toSamples } from "../../core/time.ts";
import { inputEnd, mappedLength, type Piece, positionAt, type TimeMap } from "../../core/time-map.ts";
import { ALWAYS_ON, joinAt, mixed, NEVER_OFF, type Part, type Sound } from "./sound.ts";
import { stretched } from "./stretch.ts";

/** Plays a sound through a time map. Pieces that follow on without a jump form one part, stretched if need be. */
export function retimedSound(input: { sound: Sound; rate: Rate }, map: TimeMap, rate: Rate): Sound {
  const runs: Piece[][] = [];
  map.forEach((piece, index) => {
    const previous = map[index - 1];
    const continues = previous?.speed && Math.abs(piece.at - inputEnd(previous)) < 1e-6;
    if (piece.speed === 0) return;
    if (continues) runs.at(-1)?.push(piece);
    else runs.push([piece]);
  });
  const natural = fpsOf(input.rate) / fpsOf(rate);
  const parts = runs.map((run): Part => {
    const [from, to] = [run[0]?.from ?? 0, mappedLength(run)];
    const inputSample = (sample: number): number =>
      (positionAt(run, (sample * fpsOf(rate)) / SAMPLE_RATE) * SAMPLE_RATE) / fpsOf(input.rate);
    const keepsTempo = run.every(({ speed }) => Math.abs(speed / natural - 1) < 1e-9);
    return {
      sound: keepsTempo ? input.sound : stretched(input.sound, inputSample),
      offset: keepsTempo ? -Math.round(inputSample(0)) : 0,
      rise: from === 0 ? ALWAYS_ON : joinAt(toSamples(from, rate)),
      fall: to === mappedLength(map) ? NEVER_OFF : joinAt(toSamples(to, rate)),
    };
  });
  return mixed(parts);
}
