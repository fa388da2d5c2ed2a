import { overlap, type Range } from "../core/time.ts";

/**
 * Windowed changes to a base, as a linked list. Adding one takes constant time and reading them needs no
 * recursion, so a strip can carry thousands.
 */
export interface Layers<Base, Layer extends Range> {
  readonly base: Base;
  readonly top: Layer;
  readonly below?: Layers<Base, Layer> | undefined;
}

/** The layers that overlap a range, from the lowest up. */
export function layersIn<Layer extends Range>(layers: Layers<unknown, Layer>, range: Range): Layer[] {
  const found: Layer[] = [];
  for (let link: Layers<unknown, Layer> | undefined = layers; link; link = link.below) {
    if (overlap(link.top, range)) found.push(link.top);
  }
  return found.reverse();
}
