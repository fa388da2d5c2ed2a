import type { Graph, Value } from "../onnx/graph.ts";
import type { Tensor } from "../onnx/model.ts";
import { SAMPLE_RATE, TICK_SAMPLES } from "./ticks.ts";

const FOURIER_SIZE = 400;
const FREQUENCIES = FOURIER_SIZE / 2 + 1;

/** Whisper's log-mel features, `[1, melBins, ticks]`, of `[1, 1, samples]`. */
export function logMel(graph: Graph, samples: Value, melBins: number): Value {
  const padding = graph.integers(0, 0, FOURIER_SIZE / 2, 0, 0, FOURIER_SIZE / 2 - TICK_SAMPLES);
  const centred = graph.op("Pad", [samples, padding], { mode: "reflect" });
  const spectrum = graph.op("Conv", [centred, graph.constant(fourierBasis())], { strides: [TICK_SAMPLES] });
  const squares = graph.reshape(graph.op("Mul", [spectrum, spectrum]), 2, FREQUENCIES, -1);
  const power = graph.op("Add", graph.pair("Split", [squares], { num_outputs: 2 }));
  const mel = graph.op("MatMul", [graph.constant(melFilters(melBins)), power]);
  const natural = graph.op("Log", [graph.op("Max", [mel, graph.scalar(1e-10)])]);
  const bels = graph.op("Div", [natural, graph.scalar(Math.LN10)]);
  const floor = graph.op("Sub", [graph.op("ReduceMax", [bels]), graph.scalar(8)]);
  const raised = graph.op("Add", [graph.op("Max", [bels, floor]), graph.scalar(4)]);
  return graph.op("Div", [raised, graph.scalar(4)]);
}

/** Hann-windowed cosines, then sines. As a convolution, the transform runs on the fast matrix kernels. */
function fourierBasis(): Tensor {
  const data = Float32Array.from({ length: 2 * FREQUENCIES * FOURIER_SIZE }, (_, at) => {
    const row = Math.floor(at / FOURIER_SIZE);
    const phase = (2 * Math.PI * (at % FOURIER_SIZE)) / FOURIER_SIZE;
    const wave = row < FREQUENCIES ? Math.cos(row * phase) : Math.sin((row - FREQUENCIES) * phase);
    return (wave * (1 - Math.cos(phase))) / 2;
  });
  return { data, shape: [2 * FREQUENCIES, 1, FOURIER_SIZE] };
}

/** Triangles of equal area on Slaney's mel scale, which is linear below 1 kHz and logarithmic above. */
function melFilters(bins: number): Tensor {
  const logStep = Math.log(6.4) / 27;
  const topMel = 15 + Math.log(SAMPLE_RATE / 2 / 1000) / logStep;
  const corner = (index: number): number => {
    const mel = (topMel * index) / (bins + 1);
    return mel < 15 ? (mel * 1000) / 15 : 1000 * Math.exp((mel - 15) * logStep);
  };
  const data = Float32Array.from({ length: bins * FREQUENCIES }, (_, at) => {
    const bin = Math.floor(at / FREQUENCIES);
    const hertz = ((at % FREQUENCIES) * SAMPLE_RATE) / FOURIER_SIZE;
    const [low, peak, high] = [corner(bin), corner(bin + 1), corner(bin + 2)];
    const height = Math.min((hertz - low) / (peak - low), (high - hertz) / (high - peak));
    return (Math.max(height, 0) * 2) / (high - low);
  });
  return { data, shape: [bins, FREQUENCIES] };
}
