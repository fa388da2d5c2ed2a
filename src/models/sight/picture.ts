// Runs in a ModelWorker.
import { dot } from "../../core/numbers.ts";
import { type Model, openRowwiseModel } from "../onnx/model.ts";
import { type Built, builtFiles, labelVectors } from "./built.ts";
import { PICTURE, vectorsIn, WIDTH } from "./shapes.ts";

export interface EmbeddedPicture {
  vector: Float32Array;
  /** Its dot product with each of `LABELS`. */
  similarities: number[];
  /** A unit vector for each region, row by row. */
  regions: Float32Array[];
}

let loaded: { model: Model; labels: Float32Array[] } | undefined;

/** `pixels` are RGB, of the size `PICTURE`. */
export async function embedPicture({
  onnxRuntime,
  folder,
  pixels,
}: Built & { pixels: Uint8Array }): Promise<EmbeddedPicture> {
  loaded ??= {
    model: await openRowwiseModel(onnxRuntime, builtFiles(folder).picture),
    labels: labelVectors(folder),
  };
  const { model, labels } = loaded;
  const shape = [1, PICTURE.height, PICTURE.width, 3];
  const { data } = (await model.run({ pixels: { data: new Uint8Array(pixels), shape } })).floats("vectors");
  const vector = data.slice(0, WIDTH);
  return {
    vector,
    similarities: labels.map((label) => dot(vector, label)),
    regions: vectorsIn(data.subarray(WIDTH)),
  };
}
