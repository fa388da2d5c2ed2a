import type { Size } from "../core/geometry.ts";
import { once } from "../core/memo.ts";
import { cutAt, overlap, type Range, toSamples } from "../core/time.ts";
import type { Graph, Pad } from "../media/graph.ts";
import { concatenated, rescaled } from "./pads.ts";
import { ALWAYS_ON, joinAt, NEVER_OFF, progress, withGain } from "./sound/sound.ts";
import { type Strip, stretchesIn, touched, wholeOf } from "./strip.ts";

/** Changes a stream that holds the strip's frames `range`. It must keep their count, size and format. */
export type Brush = (graph: Graph, pad: Pad, range: Range) => Pad | Promise<Pad>;

/** Changes the picture inside a window. */
export function paint(strip: Strip, window: Range, brush: Brush): Strip {
  return replacePicture(strip, window, async (graph, range, size) => {
    const painted = await brush(graph, await strip.picture(graph, range, strip.size), range);
    return rescaled(graph, painted, strip, size);
  });
}

/** Like `paint`, for a change that fetches the frames it needs by itself. */
export function replacePicture(strip: Strip, window: Range, inside: Strip["picture"]): Strip {
  const parts = (range: Range): Range[] => cutAt(range, [window.from, window.to]);
  return {
    ...strip,
    async picture(graph, range, size) {
      const pads: Pad[] = [];
      for (const part of parts(range)) {
        pads.push(await (overlap(part, window) ? inside : strip.picture)(graph, part, size));
      }
      return concatenated(graph, pads, strip.rate);
    },
    stretches: once(() =>
      parts(wholeOf(strip)).flatMap((part) => {
        const stretches = stretchesIn(strip.stretches(), part);
        return overlap(part, window) ? touched(stretches) : stretches;
      }),
    ),
  };
}

/** Gives the whole strip a new size. `picture` returns frames of that size. */
export function reshape(
  strip: Strip,
  size: Size,
  picture: (graph: Graph, range: Range) => Promise<Pad>,
  transparent = strip.transparent,
): Strip {
  return {
    ...strip,
    size,
    transparent,
    picture: async (graph, range, wanted) =>
      rescaled(graph, await picture(graph, range), { size, transparent }, wanted),
    stretches: once(() => touched(strip.stretches())),
  };
}

/**
 * Changes the sound's level inside a window, easing in and out of it so that the change does not click.
 * `gainAt` gets a position in frames, with a fraction, that may lie just outside the window.
 */
export function amplify(strip: Strip, window: Range, gainAt: (frame: number) => number): Strip {
  const rise = window.from > 0 ? joinAt(toSamples(window.from, strip.rate)) : ALWAYS_ON;
  const fall = window.to < strip.frames ? joinAt(toSamples(window.to, strip.rate)) : NEVER_OFF;
  const framesPerSample = strip.frames / toSamples(strip.frames, strip.rate);
  const changed = withGain(strip.sound, (sample) => {
    const inside = progress(rise, sample) * (1 - progress(fall, sample));
    return 1 + inside * (gainAt(sample * framesPerSample) - 1);
  });
  const affected = { from: rise.from, to: fall.to };
  return {
    ...strip,
    sound: (reader, range) => (overlap(range, affected) ? changed : strip.sound)(reader, range),
  };
}
