// SigLIP 2's two towers, as the Transformers library defines them for its base size.
import { ELEMENT_TYPES, type Value } from "../onnx/graph.ts";
import type { Network, Weights } from "../onnx/layers.ts";
import type { Tensor } from "../onnx/model.ts";
import { RowwiseNetwork } from "../onnx/rowwise.ts";
import { PICTURE, REGIONS, REGIONS_A_SIDE, TEXT_TOKENS, WIDTH } from "./shapes.ts";

const LAYERS = 12;
const HEADS = 12;
const PATCH = 16;
const EPSILON = 1e-6;

/** From the RGB `pixels` of one picture to unit `vectors`: its own, then one for each of its regions. */
export function pictureGraph(weights: Weights): Network {
  const net = new RowwiseNetwork(weights);
  const pixels = net.input("pixels", "uint8", [1, PICTURE.height, PICTURE.width, 3]);
  const levels = net.op("Cast", [net.transpose(pixels, 0, 3, 1, 2)], { to: ELEMENT_TYPES.float32 });
  const centred = net.op("Sub", [net.op("Div", [levels, net.scalar(127.5)]), net.scalar(1)]);
  const patches = net.convolution(centred, "vision_model.embeddings.patch_embedding", {
    strides: [PATCH, PATCH],
  });
  const states = encode(net, net.transpose(net.reshape(patches, 1, WIDTH, -1), 0, 2, 1), "vision_model");
  const pooled = pool(
    net,
    net.layerNorm(states, "vision_model.post_layernorm", EPSILON),
    "vision_model.head",
  );
  return withUnitVectors(net, pooled);
}

/** From the padded `tokens` of one text to `vectors`, which holds its unit vector. */
export function textGraph(weights: Weights): Network {
  const net = new RowwiseNetwork(weights);
  const tokens = net.input("tokens", "int32", [TEXT_TOKENS]);
  const embedded = net.embedding(tokens, "text_model.embeddings.token_embedding");
  const states = encode(net, net.reshape(embedded, 1, TEXT_TOKENS, WIDTH), "text_model");
  // The model was trained to sum a text up in the last place, even where that is padding.
  const last = net.op("Gather", [states, net.integers(TEXT_TOKENS - 1)], { axis: 1 });
  const normal = net.layerNorm(last, "text_model.final_layer_norm", EPSILON);
  return withUnitVectors(net, net.linear(normal, "text_model.head"));
}

function encode(net: Network, embedded: Value, tower: string): Value {
  let state = net.op("Add", [embedded, net.weight(`${tower}.embeddings.position_embedding.weight`)]);
  for (let index = 0; index < LAYERS; index++) {
    const layer = `${tower}.encoder.layers.${index}`;
    const normal = net.layerNorm(state, `${layer}.layer_norm1`, EPSILON);
    const project = (part: string): Value => net.linear(normal, `${layer}.self_attn.${part}_proj`);
    const attended = net.attention(project("q"), project("k"), project("v"), HEADS);
    state = net.op("Add", [state, net.linear(attended, `${layer}.self_attn.out_proj`)]);
    state = feedForward(net, state, `${layer}.layer_norm2`, `${layer}.mlp`);
  }
  return state;
}

/**
 * A learned query attends to all the patches. Its three projections are stored as one matrix.
 *
 * The regions are our addition. The query dwells on a few patches that sum up the main subject, so a region takes
 * the plain mean of its own patches instead, and goes through the same last layers.
 */
function pool(net: Network, states: Value, head: string): Value {
  const project = (input: Value, part: number): Value => {
    const third = (name: string): Float32Array => {
      const { data } = net.weights.tensor(`${head}.attention.in_proj_${name}`);
      return data.subarray((part * data.length) / 3, ((part + 1) * data.length) / 3);
    };
    const bias = net.constant({ data: third("bias"), shape: [WIDTH] });
    return net.product(input, { data: third("weight"), shape: [WIDTH, WIDTH] }, bias);
  };
  const query = project(net.weight(`${head}.probe`), 0);
  const values = project(states, 2);
  const whole = net.attention(query, project(states, 1), values, HEADS);
  const regions = net.op("MatMul", [net.constant(regionWeights()), values]);
  const attended = net.op("Concat", [whole, regions], { axis: 1 });
  return feedForward(
    net,
    net.linear(attended, `${head}.attention.out_proj`),
    `${head}.layernorm`,
    `${head}.mlp`,
  );
}

/** Each patch's share of each region. The regions are squares of one size that cover the picture. */
function regionWeights(): Tensor {
  const side = PICTURE.width / PATCH;
  const span = Math.ceil(side / REGIONS_A_SIDE);
  const startOf = (place: number): number => Math.floor((place * (side - span)) / (REGIONS_A_SIDE - 1));
  const data = new Float32Array(REGIONS * side * side);
  for (let region = 0; region < REGIONS; region++) {
    const [left, top] = [startOf(region % REGIONS_A_SIDE), startOf(Math.floor(region / REGIONS_A_SIDE))];
    for (let row = top; row < top + span; row++) {
      const first = (region * side + row) * side + left;
      data.fill(1 / span ** 2, first, first + span);
    }
  }
  return { data, shape: [REGIONS, side * side] };
}

function feedForward(net: Network, state: Value, norm: string, name: string): Value {
  const widened = net.linear(net.layerNorm(state, norm, EPSILON), `${name}.fc1`);
  const active = net.op("Gelu", [widened], { approximate: "tanh" });
  return net.op("Add", [state, net.linear(active, `${name}.fc2`)]);
}

function withUnitVectors(net: Network, value: Value): Network {
  net.output("vectors", net.op("LpNormalization", [net.reshape(value, -1, WIDTH)]));
  return net;
}
