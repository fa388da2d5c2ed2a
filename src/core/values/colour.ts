import { colord, extend } from "colord";
import names from "colord/plugins/names";
import { isRecord } from "../json.ts";
import type { Kind } from "./kind.ts";
import { FRACTION, plainText } from "./numbers.ts";

extend([names]);

/** Read as [red, green, blue] or [red, green, blue, alpha], each from 0 to 255. */
export const COLOUR: Kind = {
  expected: 'a colour, such as "red", "#ff0000" or [255, 0, 0]',
  read(typed) {
    if (Array.isArray(typed)) return [withByteAlpha(typed)];
    if (isRecord(typed)) {
      const { r, g, b, a, red = r, green = g, blue = b, alpha = a, ...others } = typed;
      if (Object.keys(others).length > 0) return [];
      // In CSS, where this form comes from, an alpha of 1 is opaque.
      return [withByteAlpha([red, green, blue, ...(alpha === undefined || alpha === 1 ? [] : [alpha])])];
    }
    const text = plainText(typed);
    const channels = /^\(?(\d+(?:[\s,;]+[\d.]+){2,3})\)?$/.exec(text)?.[1];
    return channels ? [withByteAlpha(channels.split(/[\s,;]+/).map(Number))] : fromCss(text);
  },
};

/** An alpha between 0 and 1 is a fraction. */
function withByteAlpha(channels: unknown[]): unknown[] {
  const alpha = channels[3];
  return typeof alpha === "number" && alpha > 0 && alpha < 1
    ? channels.with(3, Math.round(alpha * 255))
    : channels;
}

/** A CSS colour, or FFmpeg's forms of one: "0xff0000", "ff0000" and "black@0.5". */
function fromCss(text: string): number[][] {
  const [, name = "", opacity] = /^(.*?)(?:\s*@\s*(.*))?$/.exec(text) ?? [];
  const css = name.includes("(") ? name : name.replace(/[\s_-]/g, "");
  const colour = colord(css.replace(/^(?:0x)?(?=[\da-f]{6}(?:[\da-f]{2})?$)/, "#"));
  if (!colour.isValid()) return [];
  const { r, g, b, a } = colour.toRgb();
  const alphas = opacity === undefined ? [a] : (FRACTION.read?.(opacity) ?? []).map(Number);
  return alphas.map((alpha) => (alpha === 1 ? [r, g, b] : [r, g, b, Math.round(alpha * 255)]));
}
