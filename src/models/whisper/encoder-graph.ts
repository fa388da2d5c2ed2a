import type { Value } from "../onnx/graph.ts";
import { Network, type Weights } from "../onnx/layers.ts";
import { HEAD_WIDTH, TICK_SAMPLES, type WhisperConfig, WINDOW_STATES, WINDOW_TICKS } from "./config.ts";
import { logMel } from "./spectrogram.ts";

/** From a window's `samples` to what each decoder layer attends to: `heardKeys.N` and `heardValues.N`. */
export function encoderGraph(weights: Weights, config: WhisperConfig): Network {
  const net = new Network(weights);
  const samples = net.input("samples", "float32", [1, 1, WINDOW_TICKS * TICK_SAMPLES]);
  const convolve = (input: Value, name: string, stride: number): Value =>
    net.op("Gelu", [net.convolution(input, `model.encoder.${name}`, { pads: [1, 1], strides: [stride] })]);
  const features = convolve(convolve(logMel(net, samples, config.melBins), "conv1", 1), "conv2", 2);
  const positions = net.weight("model.encoder.embed_positions.weight");
  let state = net.op("Add", [net.transpose(features, 0, 2, 1), positions]);

  for (let index = 0; index < config.encoderLayers; index++) {
    const layer = `model.encoder.layers.${index}`;
    const normal = net.layerNorm(state, `${layer}.self_attn_layer_norm`);
    const project = (part: string): Value => net.linear(normal, `${layer}.self_attn.${part}_proj`);
    const attended = net.attention(project("q"), project("k"), project("v"), config.heads);
    state = net.op("Add", [state, net.linear(attended, `${layer}.self_attn.out_proj`)]);
    state = feedForward(net, state, layer);
  }

  const heard = net.layerNorm(state, "model.encoder.layer_norm");
  for (let index = 0; index < config.decoderLayers; index++) {
    const byHead = (part: string): Value => {
      const projected = net.linear(heard, `model.decoder.layers.${index}.encoder_attn.${part}_proj`);
      return net.reshape(projected, WINDOW_STATES, config.heads, HEAD_WIDTH);
    };
    net.output(`heardKeys.${index}`, net.transpose(byHead("k"), 1, 2, 0));
    net.output(`heardValues.${index}`, net.transpose(byHead("v"), 1, 0, 2));
  }
  return net;
}

/** The last part of a layer, alike in the encoder and the decoder. */
export function feedForward(net: Network, state: Value, layer: string): Value {
  const widened = net.linear(net.layerNorm(state, `${layer}.final_layer_norm`), `${layer}.fc1`);
  return net.op("Add", [state, net.linear(net.op("Gelu", [widened]), `${layer}.fc2`)]);
}
