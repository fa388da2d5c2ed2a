// Measurements that need a sample's pixels. They are slow, and most samples are never asked for them.
import { type ActiveArea, shareBetweenBars } from "./bars.ts";
import { FRAME, perSample, type Sample } from "./sample.ts";

const { width: WIDTH, height: HEIGHT } = FRAME;
/** A profile is taken from one pixel in this many. */
const PROFILE_STRIDE = 8;
/** Edges are measured at one pixel in this many, starting one further on in each row. */
const EDGE_STRIDE = 7;

/** The mean squares of the rise in luma over one pixel and over three. */
interface Rises {
  near: number;
  far: number;
}

const risesOf = perSample(({ pixels }) => ({
  across: risesAlong(pixels, 1),
  down: risesAlong(pixels, WIDTH),
}));

/** How much fine detail a picture has. Movement keeps it; mixing two pictures halves it. */
export function detailOf(sample: Sample): number {
  const { across, down } = risesOf(sample);
  return across.far + down.far;
}

/**
 * How abrupt the edges are, whatever their contrast. A sharp edge rises as much in one pixel as in three, which
 * gives 1; a blurred one gives a third, and fine texture more than 1.
 */
export function sharpnessOf(sample: Sample): number {
  // Movement blurs in one direction only.
  return Math.min(...Object.values(risesOf(sample)).map(({ near, far }) => (3 * near) / far || 1 / 3));
}

/** The mean luma of each column and each row, which slide when the camera moves. */
export const profilesOf: (sample: Sample) => Record<"columns" | "rows", number[]> = perSample(
  ({ pixels }) => ({
    columns: profile(pixels, WIDTH, 1, HEIGHT, WIDTH),
    rows: profile(pixels, HEIGHT, WIDTH, WIDTH, 1),
  }),
);

export function activeAreaOf(sample: Sample): ActiveArea {
  const { columns, rows } = profilesOf(sample);
  return { width: shareBetweenBars(columns), height: shareBetweenBars(rows) };
}

/** The means of parallel lines. Steps are in bytes. */
function profile(luma: Uint8Array, lines: number, lineStep: number, length: number, step: number): number[] {
  const means: number[] = [];
  for (let line = 0; line < lines; line++) {
    let total = 0;
    for (let along = PROFILE_STRIDE / 2; along < length; along += PROFILE_STRIDE)
      total += luma[line * lineStep + along * step] ?? 0;
    means.push((total * PROFILE_STRIDE) / length);
  }
  return means;
}

function risesAlong(luma: Uint8Array, step: number): Rises {
  let near = 0;
  let far = 0;
  let count = 0;
  for (let y = 1; y < HEIGHT - 2; y++) {
    for (let at = y * WIDTH + 1 + (y % EDGE_STRIDE); at < (y + 1) * WIDTH - 2; at += EDGE_STRIDE) {
      const inner = (luma[at + step] ?? 0) - (luma[at] ?? 0);
      const outer = (luma[at + 2 * step] ?? 0) - (luma[at - step] ?? 0);
      near += inner * inner;
      far += outer * outer;
      count++;
    }
  }
  return { near: near / count, far: far / count };
}
