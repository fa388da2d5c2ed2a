import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { CLOSED_URL } from "../../../scripts/closed-port.ts";
import { FACE_MODEL } from "../../../src/models/faces/index.ts";
import { OnnxGraph } from "../../../src/models/onnx/graph.ts";
import { scratchFolder } from "../../support/folders.ts";
import { H264, make } from "../../support/media.ts";
import { testRuntime } from "../../support/runtime.ts";

export const FACE_SIDE = 32;

/** Nothing listens here, so the object detector cannot be had. */
export const NO_HUB = { HF_ENDPOINT: CLOSED_URL };

/** A model with YuNet's inputs and outputs that takes red squares for faces, so tests can draw their cast. */
function redSquareDetector() {
  const graph = new OnnxGraph();
  const bgr = graph.input("input", "float32", [1, 3, "height", "width"]);
  const mix = graph.constant({ data: Float32Array.of(-0.002, -0.002, 0.004), shape: [1, 3, 1, 1] });
  const redness = graph.op("Relu", [graph.op("Conv", [bgr, mix])]);
  const pooling = {
    kernel_shape: [FACE_SIDE, FACE_SIDE],
    strides: [8, 8],
    pads: [12, 12, 12, 12],
    count_include_pad: 1,
  };
  const scores = graph.reshape(graph.op("AveragePool", [redness], pooling), 1, -1, 1);
  const logSide = Math.log(FACE_SIDE / 8);
  const box = graph.constant({ data: Float32Array.of(0.5, 0.5, logSide, logSide), shape: [4] });
  const landmarks = graph.constant({ data: new Float32Array(10).fill(0.5), shape: [10] });
  const nothing = graph.op("Mul", [scores, graph.scalar(0)]);
  for (const stride of [8, 16, 32]) {
    graph.output(`cls_${stride}`, stride === 8 ? scores : nothing);
    graph.output(`obj_${stride}`, scores);
    graph.output(`bbox_${stride}`, graph.op("Add", [nothing, box]));
    graph.output(`kps_${stride}`, graph.op("Add", [nothing, landmarks]));
  }
  return graph.toBytes();
}

export function redFaceRuntime() {
  const models = scratchFolder();
  writeFileSync(join(models, basename(FACE_MODEL.url)), redSquareDetector());
  return testRuntime({ REELWRIGHT_MODELS: models, ...NO_HUB });
}

/**
 * A red square on a grey ramp that gets lighter to the right, at 10 fps. `x` and `y` are expressions in `t`
 * for its corner, and the ramp is lighter throughout while the expression `lit` holds.
 */
export function redFaceClip({
  x,
  y = 60,
  lit = 0,
  seconds = 4,
  size = "320x180",
  keyframes = 10,
  sound = false,
}) {
  const ramp = `color=s=${size}:r=10:d=${seconds},geq=lum='30+120*X/W':cb=128:cr=128,lutyuv=y=val+50:enable='${lit}'`;
  const face = `color=red:s=${FACE_SIDE}x${FACE_SIDE}:r=10`;
  const scene = `${ramp}[ramp];${face}[face];[ramp][face]overlay=x='${x}':y='${y}':shortest=1`;
  const tone = sound ? `-f lavfi -i sine=d=${seconds} ` : "";
  return make("faces.mp4", "-f lavfi -i", [scene], `${tone}${H264} -g ${keyframes}`);
}

/** The box around a frame's red pixels. */
export function redBox(frame) {
  const [xs, ys] = [[], []];
  for (let at = 0; at < frame.width * frame.height; at++) {
    if (frame.data[3 * at] - frame.data[3 * at + 1] < 110) continue;
    xs.push(at % frame.width);
    ys.push(Math.floor(at / frame.width));
  }
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) + 1 - x, height: Math.max(...ys) + 1 - y };
}

/**
 * Two red faces on the ramp, at x = 40 and 240, for 25 fps and with a tone. The left one's mouth moves while the
 * expression `left` in `t` holds, and the right one's while `right` does.
 */
export function redTwoShot({ left, right, seconds }) {
  const person = (x, talks) =>
    `drawbox=${x}:60:${FACE_SIDE}:${FACE_SIDE}:red:fill,drawbox=${x + 12}:77:8:4:black:fill:enable='(${talks})*lt(mod(n,4),2)'`;
  const ramp = `color=s=320x180:r=25:d=0.04,geq=lum='30+120*X/W':cb=128:cr=128,loop=-1:1,trim=end=${seconds}`;
  const scene = `${ramp},${person(40, left)},${person(240, right)}`;
  return make("two-shot.mp4", "-f lavfi -i", [scene], `-f lavfi -i sine=d=${seconds} ${H264}`);
}
