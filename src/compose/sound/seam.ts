import { mean } from "../../core/numbers.ts";
import { eachFrame, type Range } from "../../core/time.ts";
import { CHANNELS } from "../../media/pcm-reader.ts";
import { JOIN_SAMPLES } from "./sound.ts";

/** How many samples on each side of a loop's seam are looked at. At most `JOIN_SAMPLES` of them are changed. */
export const SEAM_SAMPLES = 4 * JOIN_SAMPLES;

/** A step this many times the largest one around it is heard as a click. */
const CLICK_RATIO = 1.5;
/** A mean of this many samples is free of the high ringing that a lossy codec leaves at each end of a file. */
const SMOOTHING = 8;

/**
 * The end of a loop followed by its start, without a click. A smooth seam is left alone, a codec's ringing is
 * filtered out, and sound that was not made to loop fades out and in.
 */
export function mendedSeam(before: Float32Array, after: Float32Array): Float32Array {
  const seam = Float32Array.from([...before, ...after]);
  if (!clicks(seam)) return seam;
  const smooth = seam.map((_, index) =>
    mean(
      eachFrame(
        { from: -SMOOTHING, to: SMOOTHING + 1 },
        (by) => seam[index + by * CHANNELS] ?? seam[index] ?? 0,
      ),
    ),
  );
  const isJump = clicks(smooth);
  return seam.map((value, index) => {
    const kept = Math.min(1, Math.abs(Math.floor(index / CHANNELS) - SEAM_SAMPLES) / JOIN_SAMPLES);
    return kept * value + (isJump ? 0 : (1 - kept) * (smooth[index] ?? 0));
  });
}

function clicks(seam: Float32Array): boolean {
  const largestStep = ({ from, to }: Range): number =>
    Math.max(
      ...eachFrame({ from: (SEAM_SAMPLES + from) * CHANNELS, to: (SEAM_SAMPLES + to) * CHANNELS }, (index) =>
        Math.abs((seam[index] ?? 0) - (seam[index - CHANNELS] ?? 0)),
      ),
    );
  const reach = SEAM_SAMPLES - 2 * SMOOTHING;
  const around = Math.max(
    largestStep({ from: -reach, to: -JOIN_SAMPLES }),
    largestStep({ from: JOIN_SAMPLES, to: reach }),
  );
  return largestStep({ from: -SMOOTHING, to: SMOOTHING }) > CLICK_RATIO * around;
}
