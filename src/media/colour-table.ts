import { digest } from "../core/digest.ts";
import type { Size } from "../core/geometry.ts";
import { clamp } from "../core/numbers.ts";
import { blend, clipped, fromYuv, type Rgb, toYuv, type Yuv } from "../core/rgb.ts";
import { SharedWork } from "../core/shared-work.ts";
import { pacer, unwatched } from "../core/task.ts";
import { eachFrame } from "../core/time.ts";
import { filter, table } from "./filter.ts";
import { chromaSize, merged, planesOf, resized } from "./planes.ts";
import type { Pad, Wiring } from "./wiring.ts";

// A trip through RGB at full size would cost several times the encoding. The result keeps colour at half size
// anyway, so the three-dimensional table is applied at that size, to Y, U and V as they are. The full-size luma
// goes through the curve that greys follow, and the table adds what its colour changes about that.

/** A change of each colour into one of BT.709. */
export interface Grade {
  /** Equal for grades that change colours alike. */
  readonly identity: unknown;
  apply(colour: Rgb): Rgb;
}

/** Frames in 4:2:0, of limited range. Only those of 8 bits may be transparent. */
export interface Ungraded {
  readonly size: Size;
  readonly transparent: boolean;
  readonly depth: 8 | 10;
  readonly matrix: string;
}

const VERSION = 4;
/**
 * The table's side for each depth: odd, so that greys lie on it. FFmpeg reads it anew for each span, so it is fine
 * only for HDR, whose colours crowd near the greys.
 */
const GRIDS = { 8: 49, 10: 65 };
/** The table's entries are rounded to this fraction of a level. */
const SUBLEVELS = 8;
/** The grade is continued this far beyond the edge of RGB, so that the table's cells on that edge have no kink. */
const OVERSHOOT = 0.06;
/** Changes of luma up to this many levels are stored exactly, and the rest in steps of `COARSE_STEP`. */
const EXACT_CHANGE = 80;
const COARSE_STEP = 3;

/** The spans of a clip all ask for the same table, side by side or one after another. */
const making = new SharedWork<string>();
let latest: { identity: string; text: string } | undefined;

/** Applies a grade, and gives frames in the working format. */
export function throughColourTable(
  wiring: Wiring,
  pad: Pad,
  frames: Ungraded,
  grade: Grade,
  signal: AbortSignal,
): Pad {
  return wiring.listedBackwards(() => lookedUp(wiring, pad, frames, grade, signal));
}

function lookedUp(wiring: Wiring, pad: Pad, frames: Ungraded, grade: Grade, signal: AbortSignal): Pad {
  const { size, transparent, depth, matrix } = frames;
  const [y, u, v, alpha] = planesOf(wiring, pad, transparent);
  const [luma, copy] = wiring.fork(y);
  const atHalf = (plane: Pad, format: "gray" | "gray16"): Pad =>
    resized(wiring, plane, chromaSize(size), "area", format);
  // `lut3d` is three times as fast on 16 bits as on 8. Its planes are green, blue and red.
  const deep = [depth === 8 ? atHalf(copy, "gray") : copy, u, v].map((plane) => atHalf(plane, "gray16"));
  const identity = digest([VERSION, depth, matrix, grade.identity]);
  const file = wiring.attach(identity, ".cube", async () => {
    if (latest?.identity === identity) return latest.text;
    const text = await making.join(identity, unwatched(signal), (task) =>
      yuvTable(grade, frames, task.signal),
    );
    latest = { identity, text };
    return text;
  });
  const looked = wiring.chain(merged(wiring, deep, "gbrp16"), filter("lut3d", { file }));
  const [change, blue, red] = planesOf(wiring, looked, false, "gbr");
  const curve = eachFrame({ from: 0, to: 2 ** depth }, (code) =>
    Math.round(gradedYuv(grade, matrix, code / 2 ** (depth - 8), 128, 128).y),
  );
  const decoded = `(x-128)+${COARSE_STEP - 1}*(x-clip(x,${128 - EXACT_CHANGE},${128 + EXACT_CHANGE}))`;
  // The filter works this out for every pair of levels, so the curve's last answer is kept.
  const grey = `if(eq(ld(1),y+1),ld(0),st(1,y+1);st(0,${table(curve, "y")}))`;
  const sum = filter("lut2", { c0: `clip(${grey}+${decoded},1,254)`, d: 8 });
  const lit = wiring.chain([resized(wiring, atHalf(change, "gray"), size, "bilinear"), luma], sum);
  return merged(wiring, [lit, atHalf(blue, "gray"), atHalf(red, "gray"), alpha], "yuv");
}

/** In the Cube format. Red holds V and varies fastest, green holds luma, and blue holds U. */
async function yuvTable(grade: Grade, { depth, matrix }: Ungraded, signal: AbortSignal): Promise<string> {
  const pace = pacer(signal);
  const grid = GRIDS[depth];
  const top = (2 ** depth - 1) / 2 ** (depth - 8);
  const levels = eachFrame({ from: 0, to: grid }, (step) => (step * top) / (grid - 1));
  const texts = eachFrame({ from: 0, to: 256 * SUBLEVELS }, (n) => (n / SUBLEVELS / 255).toFixed(5));
  // Going from 16 bits to 8 rounds down, so half a level is added.
  const text = (level: number): string | undefined =>
    texts[Math.round(clamp(level + 0.5, 0, 255) * SUBLEVELS)];
  const slices = [`LUT_3D_SIZE ${grid}\n`];
  for (const blue of levels) {
    await pace();
    for (const luma of levels) {
      const grey = gradedYuv(grade, matrix, luma, 128, 128).y;
      const rows = levels.map((red) => {
        const { y, u, v } = gradedYuv(grade, matrix, luma, blue, red);
        const exact = clamp(y - grey, -EXACT_CHANGE, EXACT_CHANGE);
        return `${text(v)} ${text(128 + exact + (y - grey - exact) / COARSE_STEP)} ${text(u)}\n`;
      });
      slices.push(rows.join(""));
    }
  }
  return slices.join("");
}

/** Levels are on the scale of 8 bits. */
function gradedYuv(grade: Grade, matrix: string, y: number, u: number, v: number): Yuv {
  const colour = fromYuv(y, u, v, matrix);
  const inside = clipped(colour);
  let result = clipped(grade.apply(inside));
  // Beyond the edge, it goes on as it came to the edge.
  if (colour.some((value) => value < 0 || value > 1))
    result = blend(clipped(grade.apply(blend(clipped(colour, OVERSHOOT), inside, 2))), result, 2);
  return toYuv([255 * result[0], 255 * result[1], 255 * result[2]]);
}
