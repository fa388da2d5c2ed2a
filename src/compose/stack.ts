import { once } from "../core/memo.ts";
import { cutAt, overlap, overlapping, type Range, shift } from "../core/time.ts";
import type { Pad } from "../media/graph.ts";
import { concatenated, overlaid } from "./pads.ts";
import { isSeen, type Placed, sequence } from "./sequence.ts";
import { summed } from "./sound/sound.ts";
import { combinedPace, type Strip, sharedProjection, stretchesIn, touched, wholeOf } from "./strip.ts";

/** Lays a track over an opaque strip. What an opaque clip hides is not decoded. */
export function stack(below: Strip, clips: readonly Placed[]): Strip {
  const above = sequence(clips, { size: below.size, rate: below.rate, transparent: true }, below.frames);
  const opaque = sequence(clips, below, below.frames);
  const shown = clips.filter(isSeen).map(({ start, strip }) => ({
    ...shift(wholeOf(strip), start),
    clear: (strip.transparent ? (strip.clearIn ?? [wholeOf(strip)]) : []).map((run) => shift(run, start)),
  }));

  const partsOf = (range: Range): { part: Range; cover: "none" | "some" | "all" }[] =>
    cutAt(
      range,
      overlapping(shown, range)
        .flatMap((layer) => [layer, ...layer.clear])
        .flatMap(({ from, to }) => [from, to]),
    ).map((part) => {
      const layers = overlapping(shown, part);
      const isClear = layers.some(({ clear }) => clear.some((run) => overlap(run, part)));
      return { part, cover: layers.length === 0 ? "none" : isClear ? "some" : "all" };
    });
  return {
    ...below,
    async picture(graph, range, size) {
      const lane = graph.alongside();
      const pads: Pad[] = [];
      for (const { part, cover } of partsOf(range)) {
        if (cover === "all") pads.push(await opaque.picture(lane, part, size));
        else if (cover === "none") pads.push(await below.picture(graph, part, size));
        else
          pads.push(
            overlaid(
              graph,
              below,
              await below.picture(graph, part, size),
              await above.picture(lane, part, size),
            ),
          );
      }
      return concatenated(graph, pads, below.rate);
    },
    paceAt: (frame) => combinedPace([below.paceAt?.(frame), above.paceAt?.(frame)]),
    // A logo or an inset leaves a 360-degree picture what it is, but a flat cutaway does not.
    projection: sharedProjection([
      below,
      ...clips.map(({ strip }) => strip).filter(({ transparent }) => !transparent),
    ]),
    sound: summed(below.sound, above.sound),
    stretches: once(() =>
      partsOf(wholeOf(below)).flatMap(({ part, cover }) => {
        const stretches = stretchesIn((cover === "all" ? opaque : below).stretches(), part);
        return cover === "some" ? touched(stretches) : stretches;
      }),
    ),
    seen: once(() => [...below.seen(), ...above.seen()]),
    heard: once(() => [...below.heard(), ...above.heard()]),
  };
}
