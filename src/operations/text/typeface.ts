import { createRequire } from "node:module";
import { z } from "zod";
import { fingerprintOf } from "../../analysis/open-source.ts";
import { memo } from "../../core/memo.ts";
import { sum } from "../../core/numbers.ts";
import { Failure } from "../../core/problem.ts";
import type { Resources } from "../context.ts";
import { filePath } from "../fields.ts";
import { embeddedFont, type Font } from "./font.ts";
import type { Line } from "./marks.ts";
import { isSelected, systemFontsFor } from "./selection.ts";

const fontName = z.enum(["anton", "bebas-neue", "lato-bold", "poppins-bold"]);

const BUNDLED: Record<z.output<typeof fontName>, string> = {
  anton: "@expo-google-fonts/anton/400Regular/Anton_400Regular.ttf",
  "bebas-neue": "@expo-google-fonts/bebas-neue/400Regular/BebasNeue_400Regular.ttf",
  "lato-bold": "@expo-google-fonts/lato/700Bold/Lato_700Bold.ttf",
  "poppins-bold": "@expo-google-fonts/poppins/700Bold/Poppins_700Bold.ttf",
};

export const fontFields = {
  font: fontName.optional().describe("Default: poppins-bold. anton and bebas-neue are tall and narrow."),
  font_filename: filePath.optional().describe("A TrueType or OpenType file, in place of font."),
};

/** The chosen font, then the system's fonts that fill its gaps. */
export type Typeface = readonly [Font, ...Font[]];

/** Characters that libass looks for no glyph for. */
const UNSEEN = /[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}]/u;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
/** The end of FFmpeg's log holds the answers for this many. */
const CHARACTERS_PER_QUESTION = 12;

/** Fonts that have every character of `text` between them. Refuses if there are none. */
export async function typefaceFor(
  resources: Resources,
  { font = "poppins-bold", font_filename }: z.output<z.ZodObject<typeof fontFields>>,
  text: string,
): Promise<Typeface> {
  const fonts: [Font, ...Font[]] = [await (font_filename ? fontAt(resources, font_filename) : bundled(font))];
  const lacking = (characters: Iterable<string>): string[] =>
    [...characters].filter((character) => !fonts.some((font) => covers(font, character)));
  for (let wanted = lacking(new Set(text.normalize())); wanted.length > 0; wanted = lacking(wanted)) {
    const asked = wanted.slice(0, CHARACTERS_PER_QUESTION);
    fonts.push(...(await systemFontsFor(resources, preferredFamily(text), asked)));
    if (lacking(asked).length > 0) throw missingGlyphs(lacking(asked));
  }
  return fonts;
}

/** Sets text without line breaks. Each word keeps to one font if any has all of it. */
export function lineOf(typeface: Typeface, text: string, rightToLeft = isRightToLeft(text) ?? false): Line {
  const fontFor = (part: string): Font | undefined => typeface.find((font) => covers(font, part));
  const runs: { font: Font; text: string }[] = [];
  for (const word of text
    .normalize()
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")
    .split(/( +)/)
    .filter(Boolean)) {
    for (const part of fontFor(word) ? [word] : [...word]) {
      const last = runs.at(-1);
      const clings = last && /^[\p{M}\p{Cf}]/u.test(part) && covers(last.font, part);
      const font = clings ? last.font : (fontFor(part) ?? typeface[0]);
      if (last?.font === font) last.text += part;
      else runs.push({ font, text: part });
    }
  }
  if (runs.length === 0) runs.push({ font: typeface[0], text: "" });
  return { runs, rightToLeft, width: sum(runs.map((run) => run.font.widthOf(run.text))) };
}

/** The direction of a text's first letter, if it has one. */
export function isRightToLeft(text: string): boolean | undefined {
  const letter = /\p{L}/u.exec(text)?.[0];
  return letter === undefined ? undefined : RIGHT_TO_LEFT.test(letter);
}

/** These come with the system. Left to choose, macOS 15 offers a font that FreeType cannot open. */
const CHINESE_FAMILIES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "Hiragino Sans GB",
  win32: "Microsoft YaHei",
};

/** Chinese shares characters with Japanese but not their shapes, and Linux offers the Japanese ones first. */
function preferredFamily(text: string): string {
  const isChinese = /\p{sc=Han}/u.test(text) && !/[\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u.test(text);
  return isChinese ? (CHINESE_FAMILIES[process.platform] ?? "Noto Sans CJK SC") : "sans-serif";
}

function covers(font: Font, text: string): boolean {
  return [...text].every((character) => font.has(character) || UNSEEN.test(character));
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

function missingGlyphs(characters: readonly string[]): Failure {
  const named = characters.map((character) => {
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return `"${character}" (U+${code})`;
  });
  const message =
    `No font on this computer can draw ${named.join(", ")}. Install one that can, such as Noto Sans for ` +
    "that script (colour emoji fonts cannot be used), name its file in font_filename, or change the text.";
  return new Failure("font_missing_glyphs", message, { value: characters });
}
