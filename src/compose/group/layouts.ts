import { type Box, contained, floorEven, type Size } from "../../core/geometry.ts";
import { fit, padded } from "../fit.ts";
import { overlaid } from "../pads.ts";
import { reshape } from "../paint.ts";
import type { Strip } from "../strip.ts";

/** Who is shown: one camera, two side by side or one above the other, or one with another in its corner. */
export const LAYOUTS = ["single", "split", "inset"] as const;
export type Layout = (typeof LAYOUTS)[number];

/** As shares of the frame's shorter side. */
const INSET = { side: 0.5, margin: 0.04 };

/** Two strips of one length, in a frame of `size`. In a split, `main` is the left or upper one unless `swapped`. */
export function laidOut(
  layout: Exclude<Layout, "single">,
  main: Strip,
  other: Strip,
  size: Size,
  swapped: boolean,
): Strip {
  const halves = halvesOf(size);
  const [under, over] =
    layout === "inset"
      ? [{ x: 0, y: 0, ...size }, cornerOf(size, other.size)]
      : swapped
        ? [halves[1], halves[0]]
        : halves;
  const back =
    layout === "inset"
      ? fit(main, size, "cover")
      : padded(fit(main, sizeOf(under), "cover"), size, false, under);
  const front = fit(other, sizeOf(over), "cover");
  const both = reshape(back, size, async (graph, range) =>
    overlaid(
      graph,
      back,
      await back.picture(graph, range, size),
      await front.picture(graph.alongside(), range, front.size),
      over,
    ),
  );
  return { ...both, seen: () => [...main.seen(), ...other.seen()] };
}

function sizeOf({ width, height }: Box): Size {
  return { width, height };
}

function halvesOf({ width, height }: Size): [Box, Box] {
  if (width > height) {
    const half = floorEven(width / 2);
    return [
      { x: 0, y: 0, width: half, height },
      { x: half, y: 0, width: width - half, height },
    ];
  }
  const half = floorEven(height / 2);
  return [
    { x: 0, y: 0, width, height: half },
    { x: 0, y: half, width, height: height - half },
  ];
}

/** At the top right, away from subtitles. */
function cornerOf(frame: Size, shape: Size): Box {
  const shorter = Math.min(frame.width, frame.height);
  const size = contained(shape, {
    width: Math.min(INSET.side * shorter, frame.width / 2.5),
    height: frame.height / 3,
  });
  const margin = floorEven(INSET.margin * shorter);
  return { ...size, x: frame.width - size.width - margin, y: margin };
}
