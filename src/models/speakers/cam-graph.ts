import type { Attributes, Value } from "../onnx/graph.ts";
import { Network, type Weights } from "../onnx/layers.ts";
import { filterbank, MEL_BINS } from "./filterbank.ts";

const DENSE_BLOCKS = [
  { layers: 12, dilation: 1 },
  { layers: 24, dilation: 2 },
  { layers: 16, dilation: 2 },
];
/** The front end has this many channels, and halves the mel bins three times. */
const FRONT_CHANNELS = 32;

/** CAM++, from `samples` of `[1, 1, length]` to an `embedding` of `[1, 192, 1]`. It is for up to 3 s. */
export function camGraph(weights: Weights): Uint8Array {
  const network = new Cam(weights);
  const features = filterbank(network, network.input("samples", "float32", [1, 1, "length"]));
  const frames = network.backbone(network.frontEnd(features));
  network.output("embedding", network.pooled(frames));
  return network.toBytes();
}

class Cam extends Network {
  frontEnd(features: Value): Value {
    const square = (stride: number): Attributes => ({ strides: [stride, 1], pads: [1, 1, 1, 1] });
    const normalised = (input: Value, name: string, number: number, stride: number): Value =>
      this.#batchNorm(
        this.convolution(input, `${name}.conv${number}`, square(stride)),
        `${name}.bn${number}`,
      );
    let state = this.#relu(normalised(this.reshape(features, 1, 1, MEL_BINS, -1), "head", 1, 1));
    for (const block of ["layer1.0", "layer1.1", "layer2.0", "layer2.1"]) {
      const name = `head.${block}`;
      const halves = this.weights.has(`${name}.shortcut.0.weight`);
      const shortcut = halves
        ? this.#batchNorm(
            this.convolution(state, `${name}.shortcut.0`, { strides: [2, 1] }),
            `${name}.shortcut.1`,
          )
        : state;
      const inner = this.#relu(normalised(state, name, 1, halves ? 2 : 1));
      state = this.#relu(this.op("Add", [normalised(inner, name, 2, 1), shortcut]));
    }
    return this.reshape(this.#relu(normalised(state, "head", 2, 2)), 1, (FRONT_CHANNELS * MEL_BINS) / 8, -1);
  }

  backbone(input: Value): Value {
    const first = this.convolution(input, "xvector.tdnn.linear", { strides: [2], pads: [2, 2] });
    let state = this.#activated(first, "xvector.tdnn.nonlinear");
    for (const [index, { layers, dilation }] of DENSE_BLOCKS.entries()) {
      for (let layer = 1; layer <= layers; layer++) {
        const grown = this.#denseLayer(state, `xvector.block${index + 1}.tdnnd${layer}`, dilation);
        state = this.op("Concat", [state, grown], { axis: 1 });
      }
      const transit = `xvector.transit${index + 1}`;
      state = this.convolution(this.#activated(state, `${transit}.nonlinear`), `${transit}.linear`);
    }
    return this.#activated(state, "xvector.out_nonlinear");
  }

  /** The embedding, from each channel's mean and standard deviation. */
  pooled(frames: Value): Value {
    const means = this.#overTime(frames);
    const centred = this.op("Sub", [frames, means]);
    const deviations = this.op("Sqrt", [this.#overTime(this.op("Mul", [centred, centred]))]);
    const statistics = this.op("Concat", [means, deviations], { axis: 1 });
    return this.#batchNorm(
      this.convolution(statistics, "xvector.dense.linear"),
      "xvector.dense.nonlinear.batchnorm",
    );
  }

  #denseLayer(input: Value, name: string, dilation: number): Value {
    const narrowed = this.convolution(this.#activated(input, `${name}.nonlinear1`), `${name}.linear1`);
    const state = this.#activated(narrowed, `${name}.nonlinear2`);
    const shape = { dilations: [dilation], pads: [dilation, dilation] };
    const local = this.convolution(state, `${name}.cam_layer.linear_local`, shape);
    // The context is the whole input's mean plus that of each 2 s. An input this short is taken as one such part.
    const context = this.op("Mul", [this.#overTime(state), this.scalar(2)]);
    const hidden = this.#relu(this.convolution(context, `${name}.cam_layer.linear1`));
    return this.op("Mul", [
      local,
      this.op("Sigmoid", [this.convolution(hidden, `${name}.cam_layer.linear2`)]),
    ]);
  }

  #overTime(input: Value): Value {
    return this.op("GlobalAveragePool", [input]);
  }

  #activated(input: Value, name: string): Value {
    return this.#relu(this.#batchNorm(input, `${name}.batchnorm`));
  }

  #relu(input: Value): Value {
    return this.op("Relu", [input]);
  }

  /** The last one has no scale or bias of its own. */
  #batchNorm(input: Value, name: string): Value {
    const { data, shape } = this.weights.tensor(`${name}.running_mean`);
    const learnt = (part: string, otherwise: number): Value =>
      this.weights.has(`${name}.${part}`)
        ? this.weight(`${name}.${part}`)
        : this.constant({ data: data.map(() => otherwise), shape });
    const statistics = [this.weight(`${name}.running_mean`), this.weight(`${name}.running_var`)];
    return this.op("BatchNormalization", [input, learnt("weight", 1), learnt("bias", 0), ...statistics]);
  }
}
