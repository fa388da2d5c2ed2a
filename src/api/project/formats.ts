import { extname } from "node:path";
import { Failure } from "../../core/problem.ts";
import type { Codec } from "./codecs.ts";

/** What can be exported, by suffix, with the codecs that each takes, its default first. Those with none are text. */
const FORMATS = {
  mp4: ["h264", "hevc"],
  mov: ["prores", "h264", "hevc"],
  webm: ["vp9"],
  gif: ["gif"],
} as const satisfies Record<string, readonly Codec[]>;

export type Format = keyof typeof FORMATS;

export const FORMAT_NAMES: readonly Format[] = Object.keys(FORMATS).filter(isFormat);

/** The format and codec that a request comes to. Whichever it leaves out follows from the rest. */
export function chooseFormat(request: {
  output_path: string;
  format?: Format | undefined;
  codec?: Codec | undefined;
}): { format: Format; codec: Codec | undefined } {
  const { codec } = request;
  const takes = (name: Format): boolean => !codec || FORMATS[name].some((other) => other === codec);
  const suffix = extname(request.output_path.trim()).slice(1).toLowerCase();
  const format = request.format ?? (isFormat(suffix) ? suffix : (FORMAT_NAMES.find(takes) ?? "mp4"));
  if (takes(format)) return { format, codec: codec ?? FORMATS[format].at(0) };
  const message = `${format} cannot hold ${codec}. Export it as ${FORMAT_NAMES.filter(takes).join(" or ")}, or leave codec out.`;
  throw new Failure("format_mismatch", message, { field: "codec", value: codec });
}

/** Bits a second, from text such as "8M" or "2500k". A bare number below 100,000 counts kilobits. */
export function readBitrate(text: string): number {
  const [, digits, unit = ""] =
    /^(\d+(?:\.\d+)?)\s*([km]?)(?:b(?:it)?(?:ps|\/s)?)?$/i.exec(text.trim()) ?? [];
  const amount = Number(digits);
  const bits = Math.round(amount * (/m/i.test(unit) ? 1e6 : unit || amount < 1e5 ? 1e3 : 1));
  if (bits >= 2e4 && bits <= 2e9) return bits;
  const message = `bitrate cannot be "${text}". Give a rate from 20k to 2000M, such as "8M".`;
  throw new Failure("invalid_arguments", message, { field: "bitrate", value: text });
}

function isFormat(name: string): name is Format {
  return Object.hasOwn(FORMATS, name);
}
