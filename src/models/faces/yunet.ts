// Runs in a ModelWorker.
import { areaOf, type Size } from "../../core/geometry.ts";
import { type Detection, type PictureToSearch, withoutDuplicates } from "../objects/detection.ts";
import { writeRgb, type YuvPicture } from "../objects/yuv.ts";
import { type Model, type ModelOutputs, openModel } from "../onnx/model.ts";

/** The model has a grid of guesses for each of these cell sizes, in pixels. */
const STRIDES = [8, 16, 32];
const LARGEST_STRIDE = Math.max(...STRIDES);
const MOST_OVERLAP = 0.3;

let model: Model | undefined;
/** The input is kept from call to call, since the system takes longer to hand out new memory than to fill it. */
let room = new Float32Array();

export async function detect({
  onnxRuntime,
  modelPath,
  leastScore,
  ...picture
}: PictureToSearch & { leastScore: number }): Promise<Detection[]> {
  // Its layers are too small to share among threads.
  model ??= await openModel(onnxRuntime, modelPath, 1);
  const roundUp = (side: number): number => Math.ceil(side / LARGEST_STRIDE) * LARGEST_STRIDE;
  const padded = { width: roundUp(picture.size.width), height: roundUp(picture.size.height) };
  const input = {
    data: bgrPlanes(picture, padded),
    shape: [1, 3, padded.height, padded.width],
  };
  const outputs = await model.run({ input });
  const guesses = STRIDES.flatMap((stride) =>
    readGrid(outputs, stride, padded.width / stride, picture.size, leastScore),
  );
  return withoutDuplicates(guesses, MOST_OVERLAP);
}

function bgrPlanes(picture: YuvPicture, padded: Size): Float32Array {
  const plane = areaOf(padded);
  if (room.length < 3 * plane) room = new Float32Array(3 * plane);
  const planes = room.subarray(0, 3 * plane).fill(0);
  writeRgb(picture, planes, { starts: [2 * plane, plane, 0], pixel: 1, row: padded.width });
  return planes;
}

function readGrid(
  outputs: ModelOutputs,
  stride: number,
  columns: number,
  size: Size,
  leastScore: number,
): Detection[] {
  const faceness = outputs.floats(`cls_${stride}`).data;
  const objectness = outputs.floats(`obj_${stride}`).data;
  const boxes = outputs.floats(`bbox_${stride}`).data;
  const landmarks = outputs.floats(`kps_${stride}`).data;
  const [cellWidth, cellHeight] = [stride / size.width, stride / size.height];
  const faces: Detection[] = [];
  for (let cell = 0; cell < faceness.length; cell++) {
    const score = Math.sqrt((faceness[cell] ?? 0) * (objectness[cell] ?? 0));
    if (score < leastScore) continue;
    const [right = 0, down = 0, logWidth = 0, logHeight = 0] = boxes.subarray(4 * cell);
    const [width, height] = [Math.exp(logWidth) * cellWidth, Math.exp(logHeight) * cellHeight];
    const [column, row] = [cell % columns, Math.floor(cell / columns)];
    const [x, y] = [(column + right) * cellWidth - width / 2, (row + down) * cellHeight - height / 2];
    // The five landmarks are the eyes, the nose and the corners of the mouth.
    const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = landmarks.subarray(10 * cell + 6);
    const mouth = { x: (column + (x1 + x2) / 2) * cellWidth, y: (row + (y1 + y2) / 2) * cellHeight };
    faces.push({ label: "face", score, x, y, width, height, mouth });
  }
  return faces;
}
