import { createHash } from "node:crypto";
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/folders.ts";
import { BLUE, colourGap, framesOf, RED } from "../support/media.ts";
import { framesAt, runtime, server } from "./card.ts";

const png = ([r, g, b]) =>
  sharp({ create: { width: 64, height: 64, channels: 3, background: { r, g, b } } })
    .png()
    .toBuffer();
const svg = (body) =>
  `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="64" height="64">${body}</svg>`;
const image = (link) => svg(`<image width="64" height="64" href="${link}"/>`);
const SQUARE = '<rect id="square" width="64" height="64"/>';
const style = (colour) => `rect { fill: rgb(${colour}) }`;

/** Returns a function that writes a file into a new folder, and gives its path. */
function newFolder() {
  const folder = realpathSync(scratchFolder());
  return (name, content) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };
}

const centreOf = async (source) => (await framesAt(source, [{ from: 0, to: 1 }]))[0].centre;

describe.concurrent("an SVG's fingerprint covers", () => {
  test.for([
    ["a picture", image("a.png"), "a.png", png],
    ["one with an escaped name", image("in/a%20&amp;&#98;.png"), "in/a &b.png", png],
    ["one that XLink names", svg("<image\nxlink:href = 'a.png' width='64' height='64'/>"), "a.png", png],
    ["one that an entity names", `<!DOCTYPE svg [<!ENTITY p "a.png">]>${image("&p;")}`, "a.png", png],
    ["one in a compressed drawing", gzipSync(image("a.png")), "a.png", png],
    ["one in a linked drawing", image("in/inner.svg"), "in/a.png", png],
    ["a style sheet", svg(`<style>@import url("a.css");</style>${SQUARE}`), "a.css", style],
    [
      "a shape in another file",
      svg('<use href="b.svg#square"/>'),
      "b.svg",
      (colour) => svg(SQUARE.replace("id", `fill="rgb(${colour})" id`)),
    ],
  ])("%s", async ([, drawing, name, content]) => {
    const write = newFolder();
    write("in/inner.svg", image("a.png"));
    const path = write("logo.svg", drawing);
    const linked = write(name, await content(RED));
    const before = await runtime.open(path);
    expect(before.linkedFiles).toContain(linked);
    expect(before.notes).toEqual([]);

    write(name, await content(BLUE));
    const after = await runtime.open(path);
    expect(after.fingerprint).not.toBe(before.fingerprint);
    expect(colourGap(await centreOf(after), BLUE)).toBeLessThanOrEqual(3);
    await expect(centreOf(before)).rejects.toThrow(/changed while it was being read/);
  });

  test("only its own bytes if it draws no other file", async () => {
    const write = newFolder();
    write("page.html", "<p>");
    const drawing = svg(
      `<a href="page.html">${SQUARE}</a><use href="#square"/><!-- <image href="old.png"/> -->`,
    );
    expect(await runtime.open(write("logo.svg", drawing))).toMatchObject({
      fingerprint: createHash("sha256").update(drawing).digest("hex"),
      linkedFiles: [],
      notes: [],
    });
  });
});

test.concurrent("a second render shows the picture that an SVG now links", async () => {
  const write = newFolder();
  const source = write("logo.svg", image("a.png"));
  for (const colour of [RED, BLUE]) {
    write("a.png", await png(colour));
    const { output_path } = await (await server()).render({ segments: [{ source, duration: 0.1 }] });
    expect(colourGap((await framesOf(output_path))[0].centre, colour)).toBeLessThanOrEqual(3);
  }
});

test.concurrent.for([
  ["by a relative path", () => "../out/a.png"],
  ["by an absolute path", (outside) => outside],
  ["through a symbolic link", () => "link.png"],
  ["beside a symbolic link to the SVG", () => "a.png"],
])("an SVG draws no file outside its own folder, and says so: %s", async ([, linkTo]) => {
  const write = newFolder();
  const outside = write("out/a.png", await png(RED));
  const path = write("in/logo.svg", image(linkTo(outside)));
  const alias = join(dirname(outside), "alias.svg");
  symlinkSync(outside, join(dirname(path), "link.png"));
  symlinkSync(path, alias);
  for (const source of [await runtime.open(alias), await runtime.open(path)]) {
    expect(source).toMatchObject({ linkedFiles: [], notes: [{ code: "linked_file_missing" }] });
    expect(await centreOf(source)).toEqual([0, 0, 0]);
  }
});
