import type { Box, Size } from "../core/geometry.ts";
import type { Range, Rate } from "../core/time.ts";

/** One FFmpeg filter. Options hold plain values: they are escaped here and nowhere else. */
export interface Filter {
  readonly name: string;
  readonly options: Readonly<Record<string, string | number>>;
}

export function filter(name: string, options: Filter["options"] = {}): Filter {
  return { name, options };
}

/** A value is unescaped twice: by the graph's parser, then by the option parser. */
function escaped(value: string | number): string {
  return String(value)
    .replace(/[\\':\s]/g, "\\$&")
    .replace(/[\\'[\],;\s]/g, "\\$&");
}

export function chainText(filters: readonly Filter[]): string {
  const texts = filters.map(({ name, options }) => {
    const settings = Object.entries(options).map(([key, value]) => `${key}=${escaped(value)}`);
    return settings.length > 0 ? `${name}=${settings.join(":")}` : name;
  });
  return texts.join(",") || "null";
}

export function rateText(rate: Rate): string {
  return `${rate.num}/${rate.den}`;
}

/** Numbers a stream's frames from 0, one tick each. */
export function restamp(rate: Rate, tickOfFrame = "N"): Filter[] {
  return [
    filter("settb", { expr: `${rate.den}/${rate.num}` }),
    filter("setpts", { expr: tickOfFrame }),
    // Also declares the rate, which `setpts` erases and some filters insist on.
    filter("fps", { fps: rateText(rate), start_time: 0 }),
  ];
}

/** Keeps some frames of a stream, numbered from 0 again. */
export function keepFrames(range: Range, rate: Rate): Filter[] {
  return [filter("trim", { start_frame: range.from, end_frame: range.to }), ...restamp(rate)];
}

export function pixelFormat(transparent: boolean): Filter {
  return filter("format", { pix_fmts: transparent ? "yuva420p" : "yuv420p" });
}

export const SQUARE_PIXELS = filter("setsar", { sar: 1 });

export const TAG_BT709 = filter("setparams", {
  range: "tv",
  colorspace: "bt709",
  color_primaries: "bt709",
  color_trc: "bt709",
  field_mode: "prog",
});

export function scaleTo(size: Size, flags = "bicubic"): Filter[] {
  return [filter("scale", { w: size.width, h: size.height, flags }), SQUARE_PIXELS];
}

export function cropTo(box: Box): Filter {
  return filter("crop", { w: box.width, h: box.height, x: box.x, y: box.y, exact: 1 });
}

/** Without these, swscale's shortcuts shift colours by two or three levels. */
export const EXACT_SCALING = "bicubic+accurate_rnd+full_chroma_int+full_chroma_inp";

/** From working frames to an RGB format. Left to itself, FFmpeg would assume BT.601. */
export function toRgb(format = "gbrp"): Filter[] {
  const options = { in_color_matrix: "bt709", in_range: "tv", flags: EXACT_SCALING };
  return [filter("scale", options), filter("format", { pix_fmts: format })];
}

export function fromRgb(transparent = false): Filter[] {
  const options = { out_color_matrix: "bt709", out_range: "tv", flags: EXACT_SCALING };
  return [filter("scale", options), pixelFormat(transparent), TAG_BT709];
}

/**
 * An expression worth `values[i]` on a stream's frame i, where `counter` names the frame number.
 * Animations are worked out here, per frame of the clip, so they do not depend on where a render starts.
 */
export function table(values: readonly number[], counter = "N"): string {
  const runs: { from: number; first: number; step: number }[] = [];
  values.forEach((value, index) => {
    const run = runs.at(-1);
    const rise = value - (run?.first ?? 0);
    // Only whole steps, as fractions would add up differently from different starts.
    if (run?.from === index - 1 && Number.isInteger(value) && Number.isInteger(rise)) run.step = rise;
    else if (!run || rise !== run.step * (index - run.from))
      runs.push({ from: index, first: value, step: 0 });
  });
  const search = (low: number, high: number): string => {
    const middle = (low + high) >>> 1;
    const { from, first, step } = runs[middle] ?? { from: 0, first: 0, step: 0 };
    if (high - low > 1) return `if(lt(${counter},${from}),${search(low, middle)},${search(middle, high)})`;
    return step === 0 ? `(${first})` : `(${first}+(${counter}-${from})*(${step}))`;
  };
  return search(0, runs.length);
}
