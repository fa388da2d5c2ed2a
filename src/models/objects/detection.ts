import { areaOf, type Box, type Point, sharedArea } from "../../core/geometry.ts";
import type { Task } from "../../core/task.ts";
import type { YuvPicture } from "./yuv.ts";

/** Something found in a picture. Its box is in fractions of the picture. */
export interface Detection extends Box {
  readonly label: string;
  /** How sure the model is, up to 1. */
  readonly score: number;
  /** Of a face: the middle of its mouth. */
  readonly mouth?: Point;
}

/** Lists what it finds in a picture, the surest first. */
export type Detector = (picture: YuvPicture, task: Task) => Promise<Detection[]>;

export interface DetectorFiles {
  onnxRuntime: string;
  modelPath: string;
}

/** What a detector's worker is sent. */
export type PictureToSearch = YuvPicture & DetectorFiles;

/** Intersection over union: 1 for equal boxes, 0 for boxes apart. */
export function overlapOf(a: Box, b: Box): number {
  const shared = sharedArea(a, b);
  return shared && shared / (areaOf(a) + areaOf(b) - shared);
}

/** Keeps the surest of the detections that have one label and overlap by more than `mostOverlap`. */
export function withoutDuplicates(detections: readonly Detection[], mostOverlap: number): Detection[] {
  const kept: Detection[] = [];
  for (const found of detections.toSorted((a, b) => b.score - a.score)) {
    if (!kept.some((other) => other.label === found.label && overlapOf(other, found) > mostOverlap))
      kept.push(found);
  }
  return kept;
}
