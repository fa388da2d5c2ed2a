export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** A rectangle from the top left: in pixels, or in fractions of a frame where so stated. */
export interface Box extends Point, Size {}

/** How a picture fills a frame of another shape: with bars, cropped, on a blurred copy of itself, or as its subject needs. */
export const FITS = ["contain", "cover", "blur", "auto"] as const;
export type Fit = (typeof FITS)[number];

export function sameSize(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height;
}

export function areaOf(size: Size): number {
  return size.width * size.height;
}

/** The area that two boxes have in common. */
export function sharedArea(a: Box, b: Box): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(0, width) * Math.max(0, height);
}

export function middleOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

export function sizeText(size: Size): string {
  return `${size.width}x${size.height}`;
}

export function nearestEven(length: number): number {
  return Math.max(2, Math.round(length / 2) * 2);
}

export function floorEven(length: number): number {
  return Math.floor(length / 2) * 2;
}

/** H.264 needs even sides. An odd one loses its last row or column. */
export function evenSize(size: Size): Size {
  return { width: Math.max(2, floorEven(size.width)), height: Math.max(2, floorEven(size.height)) };
}

/** The sides that are asked for, with any that is missing in proportion to `shape`. */
export function completeSize({ width, height }: Partial<Size>, shape: Size): Size {
  if (width) return { width, height: height ?? nearestEven((width * shape.height) / shape.width) };
  return height ? { width: nearestEven((height * shape.width) / shape.height), height } : evenSize(shape);
}

function scaled(size: Size, factor: number): Size {
  return { width: nearestEven(size.width * factor), height: nearestEven(size.height * factor) };
}

/** The largest even size of the same shape inside `frame`. */
export function contained(size: Size, frame: Size): Size {
  return scaled(size, Math.min(frame.width / size.width, frame.height / size.height));
}

/** The smallest even size of the same shape that covers `frame`. */
export function covering(size: Size, frame: Size): Size {
  return scaled(size, Math.max(frame.width / size.width, frame.height / size.height));
}

/** Shrinks a size, if need be, until neither side is longer than `side`. */
export function within(size: Size, side: number): Size {
  return Math.max(size.width, size.height) <= side ? size : contained(size, { width: side, height: side });
}

/** A box of `size` in the middle of `frame`, on even pixels so that it does not split colour samples. */
export function centred(size: Size, frame: Size): Box {
  const x = floorEven((frame.width - size.width) / 2);
  return { width: size.width, height: size.height, x, y: floorEven((frame.height - size.height) / 2) };
}

/** A box in fractions of `frame`, in its pixels and parts of them. */
export function inPixelsOf({ x, y, width, height }: Box, frame: Size): Box {
  return {
    x: x * frame.width,
    y: y * frame.height,
    width: width * frame.width,
    height: height * frame.height,
  };
}

/** A box in fractions as whole, even pixels inside `frame`. */
export function toPixels(box: Box, frame: Size): Box {
  const { width: right, height: bottom } = evenSize(frame);
  const width = Math.min(nearestEven(box.width * frame.width), right);
  const height = Math.min(nearestEven(box.height * frame.height), bottom);
  const x = Math.min(floorEven(Math.round(box.x * frame.width)), right - width);
  return { x, y: Math.min(floorEven(Math.round(box.y * frame.height)), bottom - height), width, height };
}
