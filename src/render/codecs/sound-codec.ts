import type { Quality } from "../encoding.ts";
import type { Metadata } from "../metadata.ts";

/** All that other code needs to know of a format that holds sound alone. */
export interface SoundCodec<Format extends string = string> {
  /** Its file suffix. */
  readonly format: Format;
  /** FFmpeg's name for the demuxer that reads it. */
  readonly demuxer: string;
  /** In bits a second: the rate for each quality, and those that may be asked for. A lossless codec has none. */
  readonly bitrates?: Readonly<Record<Quality | "least" | "most", number>>;
  readonly holdsCover: boolean;
  /** FFmpeg's arguments for the encoder and the muxer, apart from the bit rate. */
  encoding(quality: Quality): string[];
  /** The metadata to hand to the muxer, if it needs it in another form. */
  metadata?(metadata: Metadata): Metadata;
  /** Adds to the written file what FFmpeg leaves out. */
  finish?(path: string, metadata: Metadata): Promise<void>;
}

/** Keeps a codec's format as a literal type, from which the tools' types are derived. */
export function defineSoundCodec<const Format extends string>(codec: SoundCodec<Format>): SoundCodec<Format> {
  return codec;
}
