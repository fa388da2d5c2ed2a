import type { Value } from "../onnx/graph.ts";
import type { Network, Weights } from "../onnx/layers.ts";
import { RowwiseNetwork } from "../onnx/rowwise.ts";
import { BLANK, DECODER_LAYERS, DECODER_WIDTH } from "./config.ts";

/** An LSTM layer remembers its output and its cell. */
export const MEMORY_WIDTH = 2 * DECODER_LAYERS * DECODER_WIDTH;

/**
 * One step for several hypotheses at once. Each gives its last token, the memory from before that token, and
 * an encoder frame. It gets the log probability of each next token and each duration, and the memory after.
 */
export function decoderGraph(weights: Weights): Network {
  const net = new RowwiseNetwork(weights);
  const memory = net.input("memory", "float32", ["lanes", MEMORY_WIDTH]);
  let state = net.embedding(net.input("tokens", "int32", ["lanes"]), "decoder.embedding");
  const remembered: Value[] = [];
  for (let layer = 0; layer < DECODER_LAYERS; layer++) {
    const [output, cell] = lstm(
      net,
      state,
      partOf(net, memory, 2 * layer),
      partOf(net, memory, 2 * layer + 1),
      layer,
    );
    remembered.push(output, cell);
    state = output;
  }
  net.output("newMemory", net.op("Concat", remembered, { axis: -1 }));

  const frames = net.input("frames", "float32", ["lanes", DECODER_WIDTH]);
  const joint = net.op("Relu", [net.op("Add", [frames, net.linear(state, "decoder.decoder_projector")])]);
  const logits = net.linear(joint, "joint.head");
  net.output("tokenScores", net.op("LogSoftmax", [net.columns(logits, 0, BLANK + 1)]));
  net.output("durationScores", net.op("LogSoftmax", [net.columns(logits, BLANK + 1)]));
  return net;
}

/** PyTorch's LSTM, whose gates are in the order input, forget, cell, output. */
function lstm(
  net: Network,
  input: Value,
  output: Value,
  cell: Value,
  layer: number,
): [output: Value, cell: Value] {
  const project = (value: Value, kind: string): Value =>
    net.product(
      value,
      net.weights.tensor(`decoder.lstm.weight_${kind}_l${layer}`),
      net.weight(`decoder.lstm.bias_${kind}_l${layer}`),
    );
  const gates = net.op("Add", [project(input, "ih"), project(output, "hh")]);
  const gated = (gate: number, value: Value): Value =>
    net.op("Mul", [net.op("Sigmoid", [partOf(net, gates, gate)]), value]);
  const newCell = net.op("Add", [gated(1, cell), gated(0, net.op("Tanh", [partOf(net, gates, 2)]))]);
  return [gated(3, net.op("Tanh", [newCell])), newCell];
}

function partOf(net: Network, value: Value, index: number): Value {
  return net.columns(value, index * DECODER_WIDTH, (index + 1) * DECODER_WIDTH);
}
