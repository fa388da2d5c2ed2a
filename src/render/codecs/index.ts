import { flac } from "./flac.ts";
import { gif } from "./gif.ts";
import { h264 } from "./h264.ts";
import { hevc } from "./hevc.ts";
import { m4a } from "./m4a.ts";
import { mp3 } from "./mp3.ts";
import { prores } from "./prores.ts";
import { vp9 } from "./vp9.ts";
import { wav } from "./wav.ts";

export type { Codec } from "./codec.ts";
export { atCodecRate, renderAs } from "./render-as.ts";
export type { SoundCodec } from "./sound-codec.ts";

/** To add a codec, write its file and list it here. */
export const CODECS = [h264, hevc, vp9, prores, gif] as const;
export const SOUND_CODECS = [mp3, m4a, wav, flac] as const;

export type SoundFormat = (typeof SOUND_CODECS)[number]["format"];
export type KnownCodec = (typeof CODECS)[number];
export type CodecName = KnownCodec["name"];
export type Container = KnownCodec["containers"][number];

export const CODEC_NAMES: readonly CodecName[] = CODECS.map(({ name }) => name);

export const CONTAINERS: readonly Container[] = [
  ...new Set(CODECS.flatMap(({ containers }): readonly Container[] => containers)),
];

export function codecNamed(name: CodecName): KnownCodec {
  return first((codec) => codec.name === name);
}

/** The codec that a container gets when none is named. */
export function defaultCodec(container: Container): KnownCodec {
  return first(({ defaultFor }) => defaultFor.some((other) => other === container));
}

function first(matches: (codec: KnownCodec) => boolean): KnownCodec {
  const codec = CODECS.find(matches);
  if (!codec) throw new Error("No codec in the list matches.");
  return codec;
}
