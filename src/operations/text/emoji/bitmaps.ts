import { memo, once } from "../../../core/memo.ts";
import type { Resources } from "../../context.ts";
import { fetchFontFile, findFontFile } from "../fetched-fonts.ts";
import { EMOJI_FONT } from "../noto.ts";
import { type Bitmap, type BitmapFont, openBitmapFont } from "./bitmap-font.ts";

const openFonts = new Map<string, Promise<BitmapFont | undefined>>();

/** Linux often has the font, in a version of its own. Elsewhere there is no fontconfig, and the list is empty. */
const installedFiles = once(async (): Promise<string[]> => {
  const { execa } = await import("execa");
  const { stdout } = await execa("fc-list", ["--format=%{file}\n", "Noto Color Emoji"], { reject: false });
  return (stdout ?? "").split("\n").filter(Boolean).sort();
});

/** The pictures for an emoji, from a font that is fetched unless it is installed. None for one that is too new. */
export async function bitmapsOf(
  resources: Pick<Resources, "runtime" | "task">,
  emoji: string,
): Promise<Bitmap[]> {
  const from = async (path: string): Promise<Bitmap[]> =>
    (await memo(openFonts, path, () => openBitmapFont(path)))?.(emoji) ?? [];
  const fetched = await findFontFile(resources, EMOJI_FONT);
  for (const path of [...(await installedFiles()), ...(fetched ? [fetched] : [])]) {
    const bitmaps = await from(path);
    if (bitmaps.length > 0) return bitmaps;
  }
  return fetched ? [] : from(await fetchFontFile(resources, EMOJI_FONT));
}
