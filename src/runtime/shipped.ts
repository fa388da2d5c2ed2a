import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The absolute path of a file in this package, whether the caller runs from `src/` or `dist/`. */
export function shippedFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(shippedFile("package.json"), "utf8")).version;
}
