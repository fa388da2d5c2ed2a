import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { generatedFiles } from "../scripts/reference.ts";
import { ROOT } from "./support/folders.ts";

it.each(Object.entries(generatedFiles()))("%s is as `npm run generate` writes it", (path, text) => {
  expect(readFileSync(join(ROOT, path), "utf8")).toBe(text);
});

it("every link and picture in the docs leads to a file", () => {
  const pages = [
    "README.md",
    ...readdirSync(join(ROOT, "docs"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ];
  const targets = pages.flatMap((page) =>
    [...readFileSync(join(ROOT, page), "utf8").matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)].map(
      ([, target]) => join(dirname(page), target),
    ),
  );
  expect(targets.length).toBeGreaterThan(30);
  expect(targets.filter((target) => !existsSync(join(ROOT, target)))).toEqual([]);
});
