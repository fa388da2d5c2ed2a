import { Failure } from "../../core/problem.ts";
import type { Resources } from "../context.ts";
import { fetchedFontsIn, fetchFontFile, findFontFile } from "./fetched-fonts.ts";
import { covers, type Font } from "./font.ts";
import { type NotoFile, notoFileFor } from "./noto.ts";
import { systemFontsFor } from "./selection.ts";

/** The end of FFmpeg's log holds the answers for this many. */
const CHARACTERS_PER_QUESTION = 12;

/** These come with the system. Left to choose, macOS 15 offers a font that FreeType cannot open. */
const CHINESE_FAMILIES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "Hiragino Sans GB",
  win32: "Microsoft YaHei",
};
const NOTO_CHINESE = "Noto Sans CJK SC";

/**
 * A font, then others for the characters of `text` that it lacks: those fetched before, the system's, and last any
 * that can be fetched now. Refuses if a character is in none.
 */
export async function withFallbacks(
  resources: Resources,
  first: Font,
  text: string,
): Promise<[Font, ...Font[]]> {
  const fonts: [Font, ...Font[]] = [first];
  const lacking = (characters: Iterable<string>): string[] =>
    [...characters].filter((character) => !fonts.some((font) => covers(font, character)));
  // Chinese shares characters with Japanese but not their shapes, and the Japanese ones are offered first.
  const isChinese = /\p{sc=Han}/u.test(text) && !/[\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u.test(text);
  const add = async (path: string | undefined): Promise<void> => {
    const faces = path ? await fetchedFontsIn(resources, path) : [];
    const face = faces.find(({ family }) => isChinese && family === NOTO_CHINESE) ?? faces[0];
    if (face) fonts.push(face);
  };
  const absent: NotoFile[] = [];
  for (const file of filesFor(lacking(new Set(text)))) {
    const path = await findFontFile(resources, file);
    if (!path) absent.push(file);
    await add(path);
  }
  const family = isChinese ? (CHINESE_FAMILIES[process.platform] ?? NOTO_CHINESE) : "sans-serif";
  for (let wanted = lacking(new Set(text)); wanted.length > 0; wanted = lacking(wanted)) {
    const asked = wanted.slice(0, CHARACTERS_PER_QUESTION);
    const installed = await systemFontsFor(resources, family, asked);
    const unmet = asked.filter((character) => !installed.some((font) => covers(font, character)));
    // A fetched font goes first, so that a script is not shared with a font that has only a part of it.
    for (const file of filesFor(unmet).filter((file) => absent.includes(file))) {
      const fetched = fetchFontFile(resources, file).catch((error: unknown) => {
        throw error instanceof Failure ? missingGlyphs(unmet, error.problem.message) : error;
      });
      await add(await fetched);
    }
    fonts.push(...installed);
    if (lacking(asked).length > 0) throw missingGlyphs(lacking(asked));
  }
  return fonts;
}

function filesFor(characters: readonly string[]): NotoFile[] {
  return [...new Set(characters.flatMap((character) => notoFileFor(character) ?? []))];
}

function missingGlyphs(characters: readonly string[], failedDownload?: string): Failure {
  const named = characters.map((character) => {
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return `"${character}" (U+${code})`;
  });
  const remedy = "a font that can, name its file in font_filename, or change the text.";
  const message = `No font on this computer can draw ${named.join(", ")}. ${failedDownload ? `${failedDownload} Or install` : "Install"} ${remedy}`;
  return new Failure("font_missing_glyphs", message, { value: characters });
}
