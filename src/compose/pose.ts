import { type Box, nearestEven, type Size, sameSize } from "../core/geometry.ts";
import { clamp } from "../core/numbers.ts";
import { cutAt, eachFrame, type Range } from "../core/time.ts";
import { cropTo, type Filter, filter, pixelFormat } from "../media/filter.ts";
import type { Pad } from "../media/graph.ts";
import { around, EASING_WEIGHTS, valueAt } from "./curves.ts";
import { concatenated } from "./pads.ts";
import { reshape } from "./paint.ts";
import type { Curve, Curves } from "./placement.ts";
import type { Strip } from "./strip.ts";

/** Beyond a picture, the warp repeats its outermost pixels. This many around it are therefore clear. */
const BORDER = 4;
/** Stands for a scale of 0, which has no inverse. */
const SMALLEST_SCALE = 1e-4;

/** The clip's centre and scale, as expressions in the frame number. */
interface Pose {
  x: string;
  y: string;
  scale: string;
}

/** Moves and scales a strip on a clear canvas, by fractions of a pixel. Without keyframes, it lies in `home`. */
export function posed(strip: Strip, { x, y, scale }: Curves, home: Box, canvas: Size): Strip {
  const keyframes = [x, y, scale].flatMap((curve = []) => curve.map(({ frame }) => frame));
  const readingAt = (frame: number): Size => readingFor(strip.size, valueAt(scale, frame, 1));
  const legsOf = (range: Range): Range[] => {
    const frames = eachFrame(range, (frame) => frame);
    return cutAt(range, [
      ...keyframes,
      ...frames.filter((frame) => !sameSize(readingAt(frame - 1), readingAt(frame))),
    ]);
  };
  const stage = { width: canvas.width + 2 * BORDER, height: canvas.height + 2 * BORDER };
  const mount = filter("pad", { w: stage.width, h: stage.height, x: BORDER, y: BORDER, color: "black@0" });
  const moved = reshape(strip, canvas, async (graph, range) => {
    const pads: Pad[] = [];
    for (const leg of legsOf(range)) {
      const pose = {
        x: expression(x, leg.from, (home.x + home.width / 2) / canvas.width),
        y: expression(y, leg.from, (home.y + home.height / 2) / canvas.height),
        scale: `max(${expression(scale, leg.from, 1)},${SMALLEST_SCALE})`,
      };
      const reading = readingAt(leg.from);
      const picture = await strip.picture(graph, leg, reading);
      const warp = warpTo(pose, { reading, home, canvas });
      pads.push(graph.chain(picture, pixelFormat(true), mount, warp, cropTo({ x: 0, y: 0, ...canvas })));
    }
    return concatenated(graph, pads, strip.rate);
  });
  return { ...moved, transparent: true };
}

/** The warp would alias if it shrank by much, so the picture is first scaled to the next power of √2 up. */
function readingFor({ width, height }: Size, scale: number): Size {
  const factor = 2 ** (clamp(Math.ceil(2 * Math.log2(scale) - 1e-9), -12, 0) / 2);
  return { width: nearestEven(width * factor), height: nearestEven(height * factor) };
}

/** `valueAt`, up to the next keyframe, for a stream that begins with frame `first`. */
function expression(curve: Curve | undefined, first: number, unset: number): string {
  const [from, to] = (curve && around(curve, first)) ?? [];
  if (!from || !to || from.value === to.value) return `(${from?.value ?? unset})`;
  // `in` counts from 1.
  const time = `((in+(${first - from.frame - 1}))/${to.frame - from.frame})`;
  const [linear, square, cube] = EASING_WEIGHTS[from.easing];
  const eased = `${time}*(${linear}+${time}*((${square})+${time}*(${cube})))`;
  // Not `lerp`, as FFmpeg 5 ignores a minus sign before it.
  return `((${from.value})+(${to.value - from.value})*${eased})`;
}

function warpTo(pose: Pose, { reading, home, canvas }: Record<"reading" | "home" | "canvas", Size>): Filter {
  /** The pixel of the mounted picture that a pixel of the canvas shows, both counted from the first one's middle. */
  const shownAt = (pixel: string, centre: string, side: keyof Size): string =>
    `${BORDER + (reading[side] - 1) / 2}+(${pixel}+0.5-${centre}*${canvas[side]})*${reading[side] / home[side]}/${pose.scale}`;
  const [left = "", right = ""] = ["0", "W"].map((pixel) => shownAt(pixel, pose.x, "width"));
  const [top = "", bottom = ""] = ["0", "H"].map((pixel) => shownAt(pixel, pose.y, "height"));
  const moves = Object.values(pose).some((text) => text.includes("in+"));
  return filter("perspective", {
    ...{ x0: left, x1: right, x2: left, x3: right },
    ...{ y0: top, y1: top, y2: bottom, y3: bottom },
    eval: moves ? "frame" : "init",
  });
}
