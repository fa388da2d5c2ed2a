import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import xmlbuilder from "xmlbuilder";

const { resolve } = createRequire(import.meta.url);

const FONTS = [
  // Latin, Cyrillic, Greek, Arabic and Hebrew.
  resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf"),
  // Devanagari.
  resolve("@expo-google-fonts/poppins/700Bold/Poppins_700Bold.ttf"),
  // Chinese.
  resolve("@expo-google-fonts/zcool-kuaile/400Regular/ZCOOLKuaiLe_400Regular.ttf"),
];

/**
 * Makes these the only system fonts that fontconfig offers, so that no test depends on what is installed.
 * On macOS and Windows, libass asks the system instead, which comes with fonts for all of these scripts.
 */
export function setup() {
  const folder = mkdtempSync(join(tmpdir(), "reelwright-fonts-"));
  const fontconfig = {
    dir: FONTS.map((file) => dirname(file)),
    cachedir: folder,
    alias: { family: "sans-serif", prefer: { family: "DejaVu Sans" } },
  };
  process.env.FONTCONFIG_FILE = join(folder, "fonts.conf");
  writeFileSync(process.env.FONTCONFIG_FILE, xmlbuilder.create({ fontconfig }).end());
  return () => rmSync(folder, { recursive: true, force: true });
}
