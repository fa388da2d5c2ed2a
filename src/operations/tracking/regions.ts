import { type Box, type Size, sharedArea } from "../../core/geometry.ts";
import { hullOf } from "../effects/shared/boxes.ts";

/** Parts of a picture that do not overlap, are made of whole tiles, and hold all that it shows of some boxes. */
export function regionsOver(boxes: readonly Box[], tile: number, picture: Size): Box[] {
  const regions: Box[] = [];
  const add = (box: Box): void => {
    const index = regions.findIndex((other) => sharedArea(other, box) > 0);
    if (index < 0) regions.push(box);
    else add(regions.splice(index, 1).reduce(hullOf, box));
  };
  const start = (at: number): number => Math.max(0, tile * Math.floor(at / tile));
  const end = (at: number, side: number): number => Math.min(side, tile * Math.ceil(at / tile));
  for (const box of boxes) {
    const [x, y] = [start(box.x), start(box.y)];
    const width = end(box.x + box.width, picture.width) - x;
    const height = end(box.y + box.height, picture.height) - y;
    if (width > 0 && height > 0) add({ x, y, width, height });
  }
  return regions;
}
