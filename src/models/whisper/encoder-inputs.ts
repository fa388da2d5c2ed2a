import type { Elements, Tensor } from "../onnx/model.ts";
import { TICK_SAMPLES } from "../speech/ticks.ts";
import { STATE_TICKS, type WhisperConfig, WINDOW_STATES } from "./config.ts";

const STATE_SAMPLES = STATE_TICKS * TICK_SAMPLES;
/** This much of the padding is encoded in full, as the end of the sound still bears on it. */
const NEAR_PADDING_STATES = 50;
const STATES_PER_STAND_IN = 16;
/** That of `small`. With stand-ins, `large-v3-turbo` repeats itself and cannot tell languages apart. */
const WIDEST_WITH_STAND_INS = 768;
/** The convolutions see the edge of the samples from this close. */
const EDGE_STATES = 4;

/**
 * Whisper needs every window padded with silence to 30 s, and falters if that is cut off. But padding states
 * are much like their neighbours, so one stands in for each run of them, and a window costs what it holds.
 */
export function encoderInputs(
  sound: Float32Array,
  { heads, width }: WhisperConfig,
): Record<string, Tensor<Elements>> {
  const near = width <= WIDEST_WITH_STAND_INS ? NEAR_PADDING_STATES : WINDOW_STATES;
  const whole = Math.min(Math.ceil(sound.length / STATE_SAMPLES) + near, WINDOW_STATES);
  const samples = new Float32Array(Math.min(whole + EDGE_STATES, WINDOW_STATES) * STATE_SAMPLES);
  samples.set(sound);

  const states: { source: number; position: number; count: number }[] = [];
  const standIns = new Int32Array(WINDOW_STATES);
  for (let first = 0; first < WINDOW_STATES; ) {
    const count = first < whole ? 1 : Math.min(STATES_PER_STAND_IN, WINDOW_STATES - first);
    standIns.fill(states.length, first, first + count);
    states.push({ source: Math.min(first, whole), position: first + Math.floor(count / 2), count });
    first += count;
  }
  const counts = Float32Array.from(states.flatMap(({ count }) => Array<number>(heads).fill(count)));
  return {
    samples: { data: samples, shape: [1, 1, samples.length] },
    sources: { data: Int32Array.from(states, ({ source }) => source), shape: [states.length] },
    positions: { data: Int32Array.from(states, ({ position }) => position), shape: [states.length] },
    counts: { data: counts, shape: [1, states.length, heads, 1] },
    standIns: { data: standIns, shape: [WINDOW_STATES] },
  };
}
