import type { Value } from "../onnx/graph.ts";
import type { Network, Weights } from "../onnx/layers.ts";
import { RowwiseNetwork } from "../onnx/rowwise.ts";
import { melPower } from "../speech/spectrogram.ts";
import { toBytes } from "./bytes.ts";
import { HEAD_WIDTH, SCORE_SCALE, type WhisperConfig, WINDOW_STATES } from "./config.ts";

/** From `encoderInputs` to what each decoder layer attends to: its keys and values, and their scales. */
export function encoderGraph(weights: Weights, config: WhisperConfig): Network {
  const net = new RowwiseNetwork(weights);
  const samples = net.input("samples", "float32", [1, 1, "samples"]);
  const sources = net.input("sources", "int32", ["states"]);
  const positions = net.input("positions", "int32", ["states"]);
  const counts = net.input("counts", "float32", [1, "states", config.heads, 1]);
  const standIns = net.input("standIns", "int32", [WINDOW_STATES]);

  const convolve = (input: Value, name: string, stride: number): Value =>
    net.op("Gelu", [net.convolution(input, `model.encoder.${name}`, { pads: [1, 1], strides: [stride] })]);
  const features = convolve(convolve(logMel(net, samples, config.melBins), "conv1", 1), "conv2", 2);
  let state = net.op("Add", [
    net.op("Gather", [net.transpose(features, 0, 2, 1), sources], { axis: 1 }),
    net.op("Gather", [net.weight("model.encoder.embed_positions.weight"), positions]),
  ]);
  for (let index = 0; index < config.encoderLayers; index++) {
    const layer = `model.encoder.layers.${index}`;
    state = feedForward(net, selfAttention(net, state, counts, `${layer}.self_attn`, config.heads), layer);
  }

  const heard = net.layerNorm(state, "model.encoder.layer_norm");
  for (let index = 0; index < config.decoderLayers; index++) {
    const store = (part: string, name: string, ...order: number[]): void => {
      const projected = net.linear(heard, `model.decoder.layers.${index}.encoder_attn.${part}_proj`);
      const { levels, scales } = toBytes(net, net.reshape(projected, -1, config.heads * HEAD_WIDTH));
      const byHead = net.reshape(net.op("Gather", [levels, standIns]), -1, config.heads, HEAD_WIDTH);
      net.output(`heard${name}.${index}`, net.transpose(byHead, ...order), "int8");
      net.output(`scale${name}.${index}`, scales);
    };
    store("k", "Keys", 1, 2, 0);
    store("v", "Values", 1, 0, 2);
  }
  return net;
}

/** Whisper's log-mel features, `[1, bins, ticks]`, of `[1, 1, samples]`. */
function logMel(net: Network, samples: Value, bins: number): Value {
  const mel = melPower(net, samples, { bins, fourierSize: 400, hannPeriod: 400, padding: "reflect" });
  const natural = net.op("Log", [net.op("Max", [mel, net.scalar(1e-10)])]);
  const bels = net.op("Div", [natural, net.scalar(Math.LN10)]);
  const floor = net.op("Sub", [net.op("ReduceMax", [bels]), net.scalar(8)]);
  const raised = net.op("Add", [net.op("Max", [bels, floor]), net.scalar(4)]);
  return net.op("Div", [raised, net.scalar(4)]);
}

/**
 * A state that stands for several must draw the attention of them all, which adds the log of their count to
 * its scores. That goes in as one more column of each head, since a mask would rule out the fast kernel.
 */
function selfAttention(net: Network, state: Value, counts: Value, name: string, heads: number): Value {
  const normal = net.layerNorm(state, `${name}_layer_norm`);
  const project = (part: string): Value => net.linear(normal, `${name}.${part}_proj`);
  const widen = (part: string, column: Value): Value => {
    const byHead = net.reshape(project(part), 1, -1, heads, HEAD_WIDTH);
    return net.reshape(net.op("Concat", [byHead, column], { axis: -1 }), 0, 0, -1);
  };
  const unscale = net.op("Expand", [net.scalar(1 / SCORE_SCALE), net.op("Shape", [counts])]);
  const attended = net.op(
    "com.microsoft.MultiHeadAttention",
    [widen("q", unscale), widen("k", net.op("Log", [counts])), project("v")],
    { num_heads: heads, scale: { float: SCORE_SCALE } },
  );
  return net.op("Add", [state, net.linear(attended, `${name}.out_proj`)]);
}

/** The last part of a layer, alike in the encoder and the decoder. */
export function feedForward(net: Network, state: Value, layer: string): Value {
  const widened = net.linear(net.layerNorm(state, `${layer}.final_layer_norm`), `${layer}.fc1`);
  return net.op("Add", [state, net.linear(net.op("Gelu", [widened]), `${layer}.fc2`)]);
}
