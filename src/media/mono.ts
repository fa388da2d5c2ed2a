const WINDOW_SECONDS = 0.1;
/** The sides cancel where their sum has under this share of their difference's power: a correlation of -0.85. */
const CANCELLING = 0.08;

/**
 * Interleaved stereo as mono, each side 3 dB down as in FFmpeg's own downmix. Wherever the sides would cancel,
 * their difference is taken.
 */
export function toMono(stereo: Float32Array, sampleRate: number): Float32Array {
  const mono = new Float32Array(stereo.length >> 1);
  const window = Math.round(sampleRate * WINDOW_SECONDS);
  for (let from = 0; from < mono.length; from += window) {
    const part = stereo.subarray(2 * from, 2 * (from + window));
    const sign = cancels(part) ? -1 : 1;
    for (let at = 0; at + 1 < part.length; at += 2)
      mono[from + (at >> 1)] = Math.SQRT1_2 * ((part[at] ?? 0) + sign * (part[at + 1] ?? 0));
  }
  return mono;
}

function cancels(stereo: Float32Array): boolean {
  let sums = 0;
  let differences = 0;
  for (let at = 0; at + 1 < stereo.length; at += 2) {
    const left = stereo[at] ?? 0;
    const right = stereo[at + 1] ?? 0;
    sums += (left + right) * (left + right);
    differences += (left - right) * (left - right);
  }
  return sums < CANCELLING * differences;
}
