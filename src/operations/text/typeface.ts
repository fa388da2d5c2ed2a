import { createRequire } from "node:module";
import { z } from "zod";
import { fingerprintOf } from "../../analysis/open-source.ts";
import { memo } from "../../core/memo.ts";
import { sum } from "../../core/numbers.ts";
import { Failure } from "../../core/problem.ts";
import type { Context, Resources } from "../context.ts";
import { filePath } from "../fields.ts";
import type { Bitmap } from "./emoji/bitmap-font.ts";
import { bitmapsOf } from "./emoji/bitmaps.ts";
import { emojiIn, splitAtEmoji } from "./emoji/sequences.ts";
import { withFallbacks } from "./fallbacks.ts";
import { covers, embeddedFont, type Font } from "./font.ts";
import type { Line, Run } from "./marks.ts";
import { isSelected } from "./selection.ts";

const fontName = z.enum(["anton", "bebas-neue", "lato-bold", "poppins-black", "poppins-bold"]);
export type FontName = z.output<typeof fontName>;

const BUNDLED: Record<FontName, string> = {
  anton: "@expo-google-fonts/anton/400Regular/Anton_400Regular.ttf",
  "bebas-neue": "@expo-google-fonts/bebas-neue/400Regular/BebasNeue_400Regular.ttf",
  "lato-bold": "@expo-google-fonts/lato/700Bold/Lato_700Bold.ttf",
  "poppins-black": "@expo-google-fonts/poppins/900Black/Poppins_900Black.ttf",
  "poppins-bold": "@expo-google-fonts/poppins/700Bold/Poppins_700Bold.ttf",
};

export const fontFields = {
  font: fontName.optional().describe("Default: poppins-bold. anton and bebas-neue are tall and narrow."),
  font_filename: filePath.optional().describe("A TrueType or OpenType file, in place of font."),
};

export interface Typeface {
  /** The chosen font, then those that fill its gaps. */
  readonly fonts: readonly [Font, ...Font[]];
  /** The pictures for each emoji that is drawn in colour. */
  readonly emoji: ReadonlyMap<string, readonly Bitmap[]>;
}

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
/** In ems. */
const EMOJI_WIDTH = 1.3;

/**
 * Fonts and pictures that have every character of `text` between them. Refuses if there are none.
 * `ornaments` are further emoji, which can be done without.
 */
export async function typefaceFor(
  context: Context,
  { font = "poppins-bold", font_filename }: z.output<z.ZodObject<typeof fontFields>>,
  text: string,
  ornaments: readonly string[] = [],
): Promise<Typeface> {
  const chosen = await (font_filename ? fontAt(context, font_filename) : bundled(font));
  const emoji = await picturesFor(context, [text.normalize(), ...ornaments].join(" "));
  const letters = splitAtEmoji(text.normalize()).filter((part) => !emoji.has(part));
  return { fonts: await withFallbacks(context, chosen, letters.join("")), emoji };
}

/** An emoji that gets none is left to the fonts, some of which have outlines for them. */
async function picturesFor(context: Context, text: string): Promise<Map<string, Bitmap[]>> {
  const pictures = new Map<string, Bitmap[]>();
  const warn = (reason: string): void =>
    context.warn("emoji_without_colour", `Emoji are drawn without colour, if at all. ${reason}`);
  try {
    for (const emoji of new Set(emojiIn(text))) {
      const bitmaps = await bitmapsOf(context, emoji);
      if (bitmaps.length > 0) pictures.set(emoji, bitmaps);
      else warn(`${emoji} is newer than the colour font. Choose another.`);
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    warn(error.problem.message);
  }
  return pictures;
}

/** Sets text without line breaks. */
export function lineOf(
  { fonts, emoji }: Typeface,
  text: string,
  rightToLeft = isRightToLeft(text) ?? false,
): Line {
  const plain = text.normalize().replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ");
  const runs = splitAtEmoji(plain).flatMap(
    (part): Run[] =>
      emoji.get(part)?.map((bitmap) => ({ font: fonts[0], text: part, width: EMOJI_WIDTH, bitmap })) ??
      runsOf(fonts, part),
  );
  if (runs.length === 0) runs.push({ font: fonts[0], text: "", width: 0 });
  return { runs, rightToLeft, width: sum(runs.map(({ width }) => width)) };
}

/** Each word keeps to one font if any has all of it. */
function runsOf(fonts: Typeface["fonts"], text: string): Run[] {
  const fontFor = (part: string): Font | undefined => fonts.find((font) => covers(font, part));
  const runs: { font: Font; text: string }[] = [];
  for (const word of text.split(/( +)/).filter(Boolean)) {
    for (const part of fontFor(word) ? [word] : [...word]) {
      const last = runs.at(-1);
      const clings = last && /^[\p{M}\p{Cf}]/u.test(part) && covers(last.font, part);
      const font = clings ? last.font : (fontFor(part) ?? fonts[0]);
      if (last?.font === font) last.text += part;
      else runs.push({ font, text: part });
    }
  }
  return runs.map((run) => ({ ...run, width: run.font.widthOf(run.text) }));
}

/** The direction of a text's first letter, if it has one. */
export function isRightToLeft(text: string): boolean | undefined {
  const letter = /\p{L}/u.exec(text)?.[0];
  return letter === undefined ? undefined : RIGHT_TO_LEFT.test(letter);
}

const bundledFonts = new Map<string, Promise<Font | undefined>>();

async function bundled(name: keyof typeof BUNDLED): Promise<Font> {
  const font = await memo(bundledFonts, name, () =>
    embeddedFont(createRequire(import.meta.url).resolve(BUNDLED[name]), BUNDLED[name]),
  );
  if (!font) throw new Error(`The font ${name} is damaged. Install Reelwright again.`);
  return font;
}

/** A plan often names one file for every title, and they then share one copy of it. */
let lastFile: { fingerprint: string; font: Promise<Font | undefined> } | undefined;

async function fontAt(resources: Resources, name: string): Promise<Font> {
  const path = await resources.locate(name);
  const fingerprint = await fingerprintOf(resources.runtime, path, resources.task);
  if (lastFile?.fingerprint !== fingerprint)
    lastFile = { fingerprint, font: embeddedFont(path, fingerprint) };
  const font = await lastFile.font;
  if (font && (await isSelected(resources, font))) return font;
  const message = `${path} is not a font that can be drawn with. Name a TrueType or OpenType file with outlines, or use "font".`;
  throw new Failure("font_unreadable", message, { field: "font_filename", value: name });
}
