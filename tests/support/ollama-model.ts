// A Gemma 3 vision model with random weights, as a GGUF file. It talks nonsense, through all of Ollama's real machinery.

const WIDTH = 32;
const ALIGNMENT = 32;
const [INT32, UINT32, FLOAT32, STRING, ARRAY] = [5, 4, 6, 8, 9];
const [NORMAL, CONTROL, BYTE] = [1, 3, 6];
/** Ollama marks an image with token 256,000, whatever the vocabulary. */
const EMBEDDED_TOKENS = 256_001;

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value) => Buffer.from(Float32Array.of(value).buffer);
const text = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const ENCODERS = { [INT32]: u32, [UINT32]: u32, [FLOAT32]: f32, [STRING]: text };

const scalar = (type, value) => [u32(type), ENCODERS[type](value)];
const list = (type, values) => [u32(ARRAY), u32(type), u64(values.length), ...values.map(ENCODERS[type])];
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

const TOKENS = [
  ...["<pad>", "<eos>", "<bos>"].map((token) => [token, CONTROL]),
  ...Array.from({ length: 256 }, (_, byte) => [
    `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
    BYTE,
  ]),
  ...Array.from({ length: 94 }, (_, index) => [String.fromCharCode(33 + index), NORMAL]),
  ["▁", NORMAL],
];

const SIZES = {
  block_count: 1,
  context_length: 8192,
  embedding_length: WIDTH,
  feed_forward_length: WIDTH,
  mm_tokens_per_image: 4,
  "attention.head_count": 1,
  "attention.head_count_kv": 1,
  "attention.key_length": WIDTH,
  "attention.value_length": WIDTH,
  "attention.sliding_window": 1024,
  "vision.block_count": 1,
  "vision.embedding_length": WIDTH,
  "vision.attention.head_count": 1,
  "vision.image_size": 56,
  "vision.patch_size": 14,
  "vision.num_channels": 3,
};

const METADATA = {
  "general.architecture": scalar(STRING, "gemma3"),
  "general.file_type": scalar(UINT32, 0),
  ...Object.fromEntries(Object.entries(SIZES).map(([key, size]) => [`gemma3.${key}`, scalar(UINT32, size)])),
  "gemma3.vision.attention.layer_norm_epsilon": scalar(FLOAT32, 1e-6),
  "tokenizer.ggml.model": scalar(STRING, "llama"),
  "tokenizer.ggml.tokens": list(
    STRING,
    TOKENS.map(([token]) => token),
  ),
  "tokenizer.ggml.token_type": list(
    INT32,
    TOKENS.map(([, type]) => type),
  ),
  "tokenizer.ggml.scores": list(
    FLOAT32,
    TOKENS.map(() => 0),
  ),
  "tokenizer.ggml.eos_token_id": scalar(UINT32, 1),
  "tokenizer.ggml.eot_token_id": scalar(UINT32, 1),
  "tokenizer.ggml.bos_token_id": scalar(UINT32, 2),
};

const MATRICES = `blk.0.attn_q blk.0.attn_k blk.0.attn_v blk.0.attn_output blk.0.ffn_up blk.0.ffn_down
  blk.0.ffn_gate v.blk.0.attn_q v.blk.0.attn_k v.blk.0.attn_v v.blk.0.attn_output v.blk.0.mlp.fc1 v.blk.0.mlp.fc2
  mm.mm_input_projection`;
const NORMS = `output_norm blk.0.attn_norm blk.0.attn_q_norm blk.0.attn_k_norm blk.0.post_attention_norm
  blk.0.ffn_norm blk.0.post_ffw_norm v.blk.0.layer_norm1 v.blk.0.layer_norm2 v.post_layernorm mm.mm_soft_emb_norm`;

const SHAPES = {
  token_embd: [WIDTH, EMBEDDED_TOKENS],
  output: [WIDTH, TOKENS.length],
  "v.patch_embedding": [14, 14, 3, WIDTH],
  "v.position_embedding": [WIDTH, 16],
  ...Object.fromEntries(MATRICES.split(/\s+/).map((name) => [name, [WIDTH, WIDTH]])),
  ...Object.fromEntries(NORMS.split(/\s+/).map((name) => [name, [WIDTH]])),
};

function weightsOf(name, shape, random) {
  const weights = new Float32Array(shape.reduce((a, b) => a * b));
  for (let at = 0; at < weights.length; at++) weights[at] = shape.length === 1 ? 1 : random() - 0.5;
  // Bytes score 0, which some letter always beats, so the model writes neither endless spaces nor broken UTF-8.
  if (name === "output")
    weights.fill(0, 0, WIDTH * TOKENS.findIndex(([, type]) => type === NORMAL)).fill(0, -WIDTH);
  return padded(Buffer.from(weights.buffer));
}

export function tinyVisionModel() {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const tensors = Object.entries(SHAPES);
  const entries = Object.entries(METADATA);
  const header = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(entries.length)];
  for (const [key, value] of entries) header.push(text(key), ...value);
  let offset = 0;
  const data = tensors.map(([name, shape]) => {
    const weights = weightsOf(name, shape, random);
    header.push(text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
    offset += weights.length;
    return weights;
  });
  return Buffer.concat([padded(Buffer.concat(header)), ...data]);
}
