import { clamp } from "../../core/numbers.ts";
import { slidingFloor, slidingMax, slidingMean } from "../../core/sliding.ts";
import { BANDS } from "./features.ts";

// The model takes distant voices, and people who talk at once, for noise. So wherever somebody may be speaking,
// no more is removed from a band than the steady noise in it can account for.

/** As a multiple of the noise floor's power. Noise often peaks 20 dB above its quietest moments. */
const MOST_REMOVED = 100;
/** In dB. Below this the model is sure that nobody speaks, and may also remove a click or a bark. */
const NO_SPEECH_SNR = { sure: -8, unsure: -5 };

// In frames, on each side.
const SMOOTHING_REACH = 2;
const FLOOR_REACH = 75;
const SPEECH_REACH = 15;

/**
 * For each frame and band, the share of what the model would remove that may be removed. It takes the bands'
 * powers in the sound and in that part of it, and the model's estimate of each frame's signal-to-noise ratio.
 */
export function removableShares(
  powers: Float32Array,
  removed: Float32Array,
  snr: Float32Array,
): Float32Array {
  const { sure, unsure } = NO_SPEECH_SNR;
  const speechless = slidingMax(snr, SPEECH_REACH).map((most) =>
    clamp((unsure - most) / (unsure - sure), 0, 1),
  );
  const shares = new Float32Array(powers.length);
  for (let band = 0; band < BANDS; band++) {
    const own = snr.map((_, frame) => powers[frame * BANDS + band] ?? 0);
    const floor = slidingFloor(slidingMean(own, SMOOTHING_REACH), FLOOR_REACH);
    for (let frame = 0, at = band; frame < snr.length; frame++, at += BANDS) {
      const share = Math.min(
        1,
        Math.sqrt((MOST_REMOVED * (floor[frame] ?? 0)) / ((removed[at] ?? 0) + 1e-30)),
      );
      shares[at] = share + (1 - share) * (speechless[frame] ?? 0);
    }
  }
  return shares;
}
