import { type Box, inPixelsOf, type Size, sharedArea } from "../../core/geometry.ts";
import { type Detection, type Detector, withoutDuplicates } from "../../models/objects/detection.ts";
import { croppedPicture, type YuvPicture } from "../../models/objects/yuv.ts";
import { grown } from "../text/marks.ts";
import { regionsOver } from "./regions.ts";

// Boxes here are in pixels, but for those of detections.

/** Pictures are compared by the means of squares this wide. The smallest face that can be found holds a whole one. */
const BLOCK = 4;
/** A block that differs by no more levels than this holds only noise. */
const NOISE_LEVELS = 4;
/** The side of the face model's largest cell. Regions are made of these, so they meet its grid as the picture does. */
const TILE = 32;
/** A detector is shown this much around a change. */
const CONTEXT = 2 * TILE;
/** A change this near to a face, in its own widths and heights, may alter what is found there. */
const SURROUNDINGS = 0.5;
const MOST_OVERLAP = 0.5;

/**
 * A detector of small things, for pictures of one size that come one after another. It searches only the regions
 * that have changed since they were last searched. Elsewhere, what it found then still holds.
 */
export function whereChanged(detect: Detector): Detector {
  let searched: Uint16Array | undefined;
  let found: Detection[] = [];
  return async (picture, task) => {
    const { size } = picture;
    const blocks = blockSums(picture);
    const changed = searched ? takeChangedTiles(searched, blocks, size) : [{ x: 0, y: 0, ...size }];
    searched ??= blocks;
    const isNear = (boxes: readonly Box[], thing: Detection): boolean => {
      const around = surroundingsOf(thing, size);
      return boxes.some((box) => sharedArea(box, around) > 0);
    };
    const outdated = found.filter((thing) => isNear(changed, thing));
    const stale = [...changed, ...outdated.map((thing) => surroundingsOf(thing, size))];
    const current = found.filter((thing) => !outdated.includes(thing));
    const inContext = stale.map((box) => grown(box, CONTEXT));
    for (const region of regionsOver(inContext, TILE, size)) {
      const things = await detect(croppedPicture(picture, region), task);
      // Farther out, a region's edge may cut through what is known already.
      current.push(
        ...things.map((thing) => placed(thing, region, size)).filter((thing) => isNear(stale, thing)),
      );
    }
    found = withoutDuplicates(current, MOST_OVERLAP);
    return found;
  };
}

/** The sum of the luma in each block, row by row. */
function blockSums({ size: { width, height }, pixels }: YuvPicture): Uint16Array {
  const columns = Math.ceil(width / BLOCK);
  const sums = new Uint16Array(columns * Math.ceil(height / BLOCK));
  for (let y = 0; y < height; y++) {
    let block = Math.floor(y / BLOCK) * columns;
    for (let at = y * width, rowEnd = at + width; at < rowEnd; block++) {
      let total = sums[block] ?? 0;
      for (const end = Math.min(at + BLOCK, rowEnd); at < end; at++) total += pixels[at] ?? 0;
      sums[block] = total;
    }
  }
  return sums;
}

/** The tiles in which `blocks` differ from `searched`. Only those are brought up to date, so a slow change adds up. */
function takeChangedTiles(searched: Uint16Array, blocks: Uint16Array, { width, height }: Size): Box[] {
  const columns = Math.ceil(width / BLOCK);
  const tiles: Box[] = [];
  for (let y = 0; y < height; y += TILE) {
    for (let x = 0; x < width; x += TILE) {
      const [left, right] = [x / BLOCK, Math.min((x + TILE) / BLOCK, columns)];
      const [top, bottom] = [(y / BLOCK) * columns, Math.min(((y + TILE) / BLOCK) * columns, blocks.length)];
      let most = 0;
      for (let row = top; row < bottom; row += columns) {
        for (let at = row + left; at < row + right; at++)
          most = Math.max(most, Math.abs((blocks[at] ?? 0) - (searched[at] ?? 0)));
      }
      if (most <= NOISE_LEVELS * BLOCK ** 2) continue;
      for (let row = top; row < bottom; row += columns)
        searched.set(blocks.subarray(row + left, row + right), row + left);
      tiles.push({ x, y, width: TILE, height: TILE });
    }
  }
  return tiles;
}

function surroundingsOf(thing: Detection, size: Size): Box {
  const box = inPixelsOf(thing, size);
  return grown(box, SURROUNDINGS * box.width, SURROUNDINGS * box.height);
}

/** From fractions of a region to fractions of the picture. */
function placed({ label, score, x, y, width, height }: Detection, region: Box, size: Size): Detection {
  return {
    label,
    score,
    x: (region.x + x * region.width) / size.width,
    y: (region.y + y * region.height) / size.height,
    width: (width * region.width) / size.width,
    height: (height * region.height) / size.height,
  };
}
