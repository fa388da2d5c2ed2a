// Runs in a ModelWorker.
import { writeFile } from "node:fs/promises";
import { type Model, openModel } from "../onnx/model.ts";
import { Safetensors } from "../onnx/safetensors.ts";
import { calibrate } from "./calibrate.ts";
import { COCO_CLASSES } from "./classes.ts";
import { type Detection, type PictureToSearch, withoutDuplicates } from "./detection.ts";
import { buildDetr } from "./detr.ts";
import { positionsFor } from "./positions.ts";
import { rgbOf } from "./yuv.ts";

/** DETR is overconfident: below odds of about 0.85 it is often wrong. This power makes those a score of a half. */
const MODESTY = 4;
const LEAST_SCORE = 0.02;
const MOST_OVERLAP = 0.6;

/** Turns the published weights into an ONNX file. */
export async function build(files: {
  onnxRuntime: string;
  weightsPath: string;
  target: string;
}): Promise<void> {
  const weights = new Safetensors(files.weightsPath);
  await writeFile(files.target, buildDetr(weights, await calibrate(files.onnxRuntime, weights)), {
    flush: true,
  });
}

let model: Model | undefined;

export async function detect({
  onnxRuntime,
  modelPath,
  size,
  pixels,
}: PictureToSearch): Promise<Detection[]> {
  model ??= await openModel(onnxRuntime, modelPath);
  const outputs = await model.run({
    pixels: { data: rgbOf({ size, pixels }), shape: [1, size.height, size.width, 3] },
    positions: positionsFor(size),
  });
  const {
    data: odds,
    shape: [, guesses = 0, classes = 0],
  } = outputs.floats("odds");
  const boxes = outputs.floats("boxes").data;
  const likeliest = Array.from({ length: guesses }, (_, guess): Detection => {
    const { label, score } = [...COCO_CLASSES]
      .map(([label, number]) => ({ label, score: odds[guess * classes + number] ?? 0 }))
      .reduce((best, other) => (other.score > best.score ? other : best));
    const [centreX = 0, centreY = 0, width = 0, height = 0] = boxes.subarray(4 * guess);
    return { label, score: score ** MODESTY, x: centreX - width / 2, y: centreY - height / 2, width, height };
  });
  return withoutDuplicates(
    likeliest.filter(({ score }) => score >= LEAST_SCORE),
    MOST_OVERLAP,
  );
}
