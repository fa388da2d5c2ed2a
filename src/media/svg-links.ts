import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { type Problem, problem } from "../core/problem.ts";
import { firstBytes } from "./image-file.ts";

/** The files that a drawing names. */
export interface Links {
  /** The real path of each file that is drawn, by the link's text. */
  files: [link: string, path: string][];
  notes: Problem[];
}

/** A tag's `href`; a style's `url()` or `@import`; an entity, which may stand for any of them. */
const LINK =
  /<(?<tag>[\w:?-]+)\s[^<>]*?\bhref\s*=\s*(?<q>["'])(?<href>[^<]*?)\k<q>|url\(\s*["']?(?<url>[^"'()]*)|(?:@import|<!ENTITY\s+\S+)\s*["'](?<quoted>[^"']*)/g;
const LINK_TO_NO_FILE = /^(#|data:|$)/i;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const GZIP = "\x1f\x8b";
const LONGEST_TEXT_BYTES = 256e6;

/**
 * Follows an SVG's links, and those of the drawings and style sheets that it links. Any other file has none.
 * Like librsvg, which draws it, this reads nothing but files in the SVG's real folder or below.
 */
export async function findLinks(path: string): Promise<Links> {
  const links: Links = { files: [], notes: [] };
  const start = await firstBytes(path);
  if (!start.startsWith(GZIP) && !/^(\xef\xbb\xbf)?\s*</.test(start)) return links;
  const root = await realpath(path);
  const documents = new Set([root]);
  for (const document of documents) {
    for (const { groups: { tag = "", href, url, quoted } = {} } of (await textOf(document)).matchAll(LINK)) {
      const link = unescaped(href ?? url ?? quoted ?? "").trim();
      if (tag === "a" || LINK_TO_NO_FILE.test(link)) continue;
      const file = await fileInside(dirname(root), link, document);
      if (file && !documents.has(file)) links.files.push([link, file]);
      if (file) documents.add(file);
      // Where an entity stands for the name, its declaration has the file.
      else if (/(^|:)image$/.test(tag) && !/&\w+;/.test(link)) links.notes.push(notDrawn(link));
    }
  }
  return links;
}

/** Empty for a file that is not text, such as a PNG. */
async function textOf(path: string): Promise<string> {
  const start = await firstBytes(path);
  const isPacked = start.startsWith(GZIP);
  const { size } = await stat(path);
  if (size > LONGEST_TEXT_BYTES || (!isPacked && start.slice(0, size).includes("\0"))) return "";
  const bytes = await readFile(path);
  const text = isPacked
    ? await promisify(gunzip)(bytes, { maxOutputLength: LONGEST_TEXT_BYTES }).catch(() => "")
    : bytes;
  return text.toString().replace(/<!--.*?-->/gs, "");
}

function unescaped(text: string): string {
  return text.replace(
    /&(?:#(x[\da-f]{1,5}|\d{1,6})|(\w+));/gi,
    (whole, code: string | undefined, name: string) =>
      code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? whole),
  );
}

async function fileInside(folder: string, link: string, document: string): Promise<string | undefined> {
  try {
    const url = new URL(link, pathToFileURL(document));
    // On Windows, looking for such a file would connect to its host.
    if (url.host !== pathToFileURL(folder).host) return undefined;
    const file = await realpath(fileURLToPath(url));
    const state = await stat(file);
    return file.startsWith(join(folder, sep)) && state.isFile() && state.size > 0 ? file : undefined;
  } catch {
    return undefined;
  }
}

function notDrawn(link: string): Problem {
  const message = `The drawing links ${link}, which is left out: it is not a file in the drawing's folder or below. Put it there, or embed it.`;
  return problem("linked_file_missing", message, { value: link });
}
