import { readFile } from "node:fs/promises";
import type * as fontkit from "fontkit";
import { digest } from "../../core/digest.ts";
import { memo } from "../../core/memo.ts";
import { renamed } from "./font-tables.ts";

/** One face of a font file. Its measures are in ems. */
export interface Font {
  /** Family, weight and slant are how libass is asked for it. */
  readonly family: string;
  readonly weight: number;
  readonly italic: boolean;
  readonly postscriptName: string;
  /** The room above and below the baseline. libass takes a font's size to be their sum. */
  readonly ascent: number;
  readonly descent: number;
  /** The file, unless it is one of the system's or was fetched. The family then stands for its content. */
  readonly file?: Buffer;
  /** Where libass finds it, if it was fetched. */
  readonly folder?: string;
  has(character: string): boolean;
  widthOf(text: string): number;
}

/** Characters that libass looks for no glyph for. */
const UNSEEN = /[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}]/u;

export function covers(font: Font, text: string): boolean {
  return [...text].every((character) => font.has(character) || UNSEEN.test(character));
}

/** The faces in a file that have outlines, which libass needs. None if the file is no font. */
export async function fontsIn(path: string): Promise<Font[]> {
  const { create } = await import("fontkit");
  try {
    const parsed = create(await readFile(path));
    return ("fonts" in parsed ? parsed.fonts : [parsed])
      .filter((face) => face.type === "TTF" && !("sbix" in face || "CBDT" in face))
      .map(describe);
  } catch {
    return [];
  }
}

const sharedFiles = new Map<string, Font[]>();

/** Like `fontsIn`, for a file that does not change and so is read once. */
export async function sharedFontsIn(path: string): Promise<Font[]> {
  const faces = sharedFiles.get(path) ?? (await fontsIn(path));
  if (faces.length > 0) sharedFiles.set(path, faces);
  return faces;
}

/** A file's first face, to be handed to libass with its file. `identity` stands for the content. */
export async function embeddedFont(path: string, identity: string): Promise<Font | undefined> {
  const [font] = await fontsIn(path);
  const family = digest(identity);
  return font && { ...font, family, file: renamed(await readFile(path), family) };
}

function describe(face: fontkit.Font): Font {
  const os2: fontkit.Os2Table | undefined = face["OS/2"];
  const [ascent, descent] =
    os2 && os2.winAscent + os2.winDescent > 0
      ? [os2.winAscent, os2.winDescent]
      : [face.ascent, -face.descent];
  const widths = new Map<string, number>();
  return {
    family: face.familyName ?? "",
    weight: os2?.usWeightClass || 400,
    italic: os2?.fsSelection.italic ?? false,
    postscriptName: face.postscriptName ?? "",
    ascent: ascent / face.unitsPerEm,
    descent: descent / face.unitsPerEm,
    has: (character) => face.hasGlyphForCodePoint(character.codePointAt(0) ?? 0),
    widthOf: (text) => memo(widths, text, () => face.layout(text).advanceWidth / face.unitsPerEm),
  };
}
