import { gif } from "./gif.ts";
import { h264 } from "./h264.ts";
import { hevc } from "./hevc.ts";
import { prores } from "./prores.ts";
import { vp9 } from "./vp9.ts";

export type { Codec } from "./codec.ts";
export { atCodecRate, renderAs } from "./render-as.ts";

/** To add a codec, write its file and list it here. */
export const CODECS = [h264, hevc, vp9, prores, gif] as const;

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
