/** FFmpeg's output options for the samples that `levelsOf` reads. */
export const STEREO_FLOATS = "-ac 2 -ar 48000 -f f32le";
export const BLOCK_SECONDS = 0.05;

const BLOCK_BYTES = 48000 * BLOCK_SECONDS * 8;
const SILENCE_DB = -90;

/** The RMS level of each short block in dB, over both channels. */
export function levelsOf(samples: Buffer): number[] {
  return Array.from({ length: Math.floor(samples.length / BLOCK_BYTES) }, (_, block) => {
    let energy = 0;
    for (let at = 0; at < BLOCK_BYTES; at += 4) energy += samples.readFloatLE(block * BLOCK_BYTES + at) ** 2;
    return Number(Math.max(SILENCE_DB, 10 * Math.log10(energy / (BLOCK_BYTES / 4))).toFixed(2));
  });
}
