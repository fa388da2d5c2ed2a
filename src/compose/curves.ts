import { gainOf } from "../core/fade.ts";
import { firstIndex } from "../core/numbers.ts";
import type { Curve, Curves, Fade, Keyframe } from "./placement.ts";
import { PROPERTIES } from "./placement.ts";

/** Each easing as the weights of t, t² and t³. */
export const EASING_WEIGHTS: Record<Keyframe["easing"], readonly [number, number, number]> = {
  linear: [1, 0, 0],
  ease_in: [0, 1, 0],
  ease_out: [2, -1, 0],
  ease_in_out: [0, 3, -2],
};

/** The keyframes that a frame lies between. Outside them, both are the nearest one. */
export function around(curve: Curve, frame: number): [Keyframe, Keyframe] | undefined {
  const next = firstIndex(curve, (keyframe) => keyframe.frame > frame);
  const from = curve[next - 1] ?? curve[next];
  return from && [from, curve[next] ?? from];
}

/** A curve's value at a frame, which may have a fraction. */
export function valueAt(curve: Curve | undefined, frame: number, unset: number): number {
  const [from, to] = (curve && around(curve, frame)) ?? [];
  if (!from || !to || from === to) return from?.value ?? unset;
  const time = (frame - from.frame) / (to.frame - from.frame);
  const [linear, square, cube] = EASING_WEIGHTS[from.easing];
  return from.value + (to.value - from.value) * time * (linear + time * (square + time * cube));
}

/** From 0 to 1, as the distance in frames from a fade's end of the clip grows. */
export function fadeGain(fade: Fade | undefined, distance: number): number {
  return fade ? gainOf(fade.curve, (distance + (fade.beyond ?? 0)) / fade.frames) : 1;
}

/** The same curves with each keyframe on another frame. Of those that meet, the last stays. */
export function movedCurves(curves: Curves | undefined, move: (frame: number) => number): Curves | undefined {
  if (!curves) return undefined;
  const moved = (curve: Curve): Curve =>
    curve
      .map((keyframe) => ({ ...keyframe, frame: move(keyframe.frame) }))
      .filter(({ frame }, index, all) => frame !== all[index + 1]?.frame);
  return Object.fromEntries(
    PROPERTIES.flatMap((name) => (curves[name] ? [[name, moved(curves[name])]] : [])),
  );
}
