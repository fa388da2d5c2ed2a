import { ELEMENT_TYPES, type Value } from "../onnx/graph.ts";
import { Network, type Weights } from "../onnx/layers.ts";
import { sharesTimesBytes, signedTimesBytes } from "./bytes.ts";
import { HEAD_WIDTH, SCORE_SCALE, type WhisperConfig, WINDOW_STATES } from "./config.ts";
import { feedForward } from "./encoder-graph.ts";

/**
 * One decoding step for several windows at once, each in its own lane and at its own position. The caller
 * keeps the key and value caches and the graph returns only their new rows, so a step copies very little.
 */
export function decoderGraph(weights: Weights, config: WhisperConfig): Network {
  const net = new Network(weights);
  const tokens = net.input("tokens", "int32", ["lanes"]);
  const positions = net.input("positions", "int32", ["lanes"]);
  const mask = net.input("mask", "float32", ["lanes", 1, 1, "past"]);
  let state = net.op("Add", [
    net.embedding(tokens, "model.decoder.embed_tokens"),
    net.op("Gather", [net.weight("model.decoder.embed_positions.weight"), positions]),
  ]);

  const alignments: Value[] = [];
  for (let index = 0; index < config.decoderLayers; index++) {
    state = attendToText(net, state, mask, index, config);
    const { attended, attention } = attendToSound(net, state, index, config);
    state = feedForward(net, attended, `model.decoder.layers.${index}`);
    const heads = config.alignmentHeads.flatMap(([layer, head]) => (layer === index ? [head] : []));
    if (heads.length > 0) alignments.push(net.op("Gather", [attention, net.integers(...heads)], { axis: 1 }));
  }
  net.output("attention", net.op("ReduceMean", [net.op("Concat", alignments, { axis: 1 }), net.integers(1)]));
  predict(net, net.layerNorm(state, "model.decoder.layer_norm"), config);
  return net;
}

function attendToText(
  net: Network,
  state: Value,
  mask: Value,
  index: number,
  { heads }: WhisperConfig,
): Value {
  const name = `model.decoder.layers.${index}.self_attn`;
  const normal = net.layerNorm(state, `${name}_layer_norm`);
  const project = (part: string): Value =>
    net.reshape(net.linear(normal, `${name}.${part}_proj`), -1, heads, 1, HEAD_WIDTH);
  const [query, key, value] = [project("q"), project("k"), project("v")];
  const past = (part: string): Value =>
    net.input(`past${part}.${index}`, "float32", ["lanes", heads, "past", HEAD_WIDTH]);
  const score = (keys: Value): Value =>
    net.op("com.microsoft.FusedMatMul", [query, keys], { alpha: { float: SCORE_SCALE }, transB: 1 });

  const scores = net.op("Concat", [score(key), net.op("Add", [score(past("Keys")), mask])], { axis: -1 });
  const attention = net.op("Softmax", [scores]);
  const mixed = net.op("Add", [
    net.op("Mul", [net.columns(attention, 0, 1), value]),
    net.op("MatMul", [net.columns(attention, 1), past("Values")]),
  ]);
  net.output(`newKeys.${index}`, key);
  net.output(`newValues.${index}`, value);
  return net.op("Add", [state, net.linear(net.reshape(mixed, 0, -1), `${name}.out_proj`)]);
}

function attendToSound(
  net: Network,
  state: Value,
  index: number,
  { heads }: WhisperConfig,
): { attended: Value; attention: Value } {
  const name = `model.decoder.layers.${index}.encoder_attn`;
  const heard = (part: string, ...shape: number[]): Value =>
    net.input(`heard${part}.${index}`, "int8", ["lanes", heads, ...shape]);
  const scale = (part: string, value: Value): Value =>
    net.op("Mul", [value, net.input(`scale${part}.${index}`, "float32", ["lanes", heads, 1, HEAD_WIDTH])]);

  const projected = net.linear(net.layerNorm(state, `${name}_layer_norm`), `${name}.q_proj`);
  const query = net.op("Mul", [net.reshape(projected, -1, heads, 1, HEAD_WIDTH), net.scalar(SCORE_SCALE)]);
  const scores = signedTimesBytes(net, scale("Keys", query), heard("Keys", HEAD_WIDTH, WINDOW_STATES));
  const attention = net.op("Softmax", [scores]);
  const mixed = scale("Values", sharesTimesBytes(net, attention, heard("Values", WINDOW_STATES, HEAD_WIDTH)));
  const attended = net.op("Add", [state, net.linear(net.reshape(mixed, 0, -1), `${name}.out_proj`)]);
  return { attention, attended };
}

/** Greedy decoding needs only the best text token and the control tokens, so the rest stay in the graph. */
function predict(net: Network, state: Value, config: WhisperConfig): void {
  const bias = new Float32Array(config.vocabularySize);
  for (const token of config.unspokenTokens) bias[token] = -1e4;
  const penalty = net.constant({ data: bias, shape: [bias.length] });
  const logits = net.product(state, net.weights.tensor("model.decoder.embed_tokens.weight"), penalty);
  const logChances = net.op("LogSoftmax", [logits]);
  const [best, token] = net.pair("TopK", [net.columns(logChances, 0, config.tokens.end), net.integers(1)]);
  net.output("textToken", net.op("Cast", [token], { to: ELEMENT_TYPES.int32 }), "int32");
  net.output("textChance", net.op("Exp", [best]));
  const controls = net.columns(logChances, config.tokens.end, config.tokens.noTimestamps);
  net.output("controlChances", net.op("Exp", [controls]));
}
