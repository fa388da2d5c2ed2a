import { clamp, roundTo } from "../../../core/numbers.ts";
import { type Rate, toSeconds } from "../../../core/time.ts";
import { filter } from "../../../media/filter.ts";
import type { Graph, Pad } from "../../../media/graph.ts";

/** Standard deviations across and down, in a plane's own samples. */
export interface Spread {
  readonly x: number;
  readonly y: number;
}

/** FFmpeg's bit masks for the planes of a working frame. */
export const PLANES = { luma: 0b0001, colour: 0b0110, alpha: 0b1000 } as const;

/** The standard deviation that OpenCV gives a kernel of this side, which is what plans mean by one. */
export function sigmaOfKernel(side: number): number {
  return side === 1 ? 0 : 0.15 * side + 0.35;
}

/** Blurs some planes of a stream's frame i by `spreads[i]`. The last spread holds for all later frames. */
export function blurred(graph: Graph, pad: Pad, planes: number, spreads: readonly Spread[], rate: Rate): Pad {
  // Commands go to every filter of their target's name, so this one needs a name of its own.
  const name = `gblur@${pad.label.replace(/\W/g, "")}`;
  const [first, ...later] = spreads.map(({ x, y }) => ({ sigma: usable(x), sigmaV: usable(y) }));
  const blur = filter(name, { ...first, planes, steps: 3 });
  if (later.length === 0) return graph.chain(pad, blur);
  const commands = later.map(({ sigma, sigmaV }, index) => {
    const justBefore = toSeconds(index + 0.5, rate).toFixed(6);
    return `${justBefore} ${name} sigma ${sigma}, ${name} sigmaV ${sigmaV};`;
  });
  return graph.chain(pad, filter("sendcmd", { commands: commands.join("") }), blur);
}

/** `gblur` divides by sigma, and takes none over 1024. */
function usable(sigma: number): number {
  return roundTo(clamp(sigma, 0.05, 1024), 3);
}
