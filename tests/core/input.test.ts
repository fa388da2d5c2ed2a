import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { Findings } from "../../src/core/findings.ts";
import { mapPaths, readInput, shapeOf } from "../../src/core/input.ts";
import { readJsonText } from "../../src/core/json.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { rateFromFps } from "../../src/core/time.ts";
import { readOperation } from "../../src/operations/apply.ts";
import * as sharedFields from "../../src/operations/fields.ts";
import { OPERATIONS, operationSpec } from "../../src/operations/registry.ts";

const fields = { ...sharedFields };

/** The value that a field is read as, or its error messages. */
function read(field: z.ZodType, typed: unknown) {
  const findings = new Findings();
  const result = readInput(z.strictObject({ it: field }), { it: typed }, findings);
  return result ? result.it : findings.errors.map(({ message }) => message).join("\n");
}

function operation(spec) {
  const findings = new Findings();
  return (
    readOperation(spec, "here", findings)?.spec ?? findings.errors.map(({ message }) => message).join("\n")
  );
}

const nested = (levels: number) => "[".repeat(levels) + "]".repeat(levels);

describe("values by the kind of field", () => {
  it.each([
    [
      "time",
      ["90", "90s", " 90 Seconds ", "1:30", "0:01:30", "1m30s", "1 min 30 sec", "1.5min", "PT1M30S", "９０"],
      90,
    ],
    ["time", ["00:00:01,500", "1500ms", "1,5", "1,5 s", "0:01.5", "1.5e0"], 1.5],
    ["time", ["1h2m3s", "1:02:03", "1 hour, 2 minutes and 3 seconds", "3 723"], 3723],
    ["signedTime", ["-1:30", "−90", "-1m30s"], -90],
    ["speed", ["2x", "x2", "2×", "200%", "double", "2,0"], 2],
    ["speed", ["1/2", "½", "0,5x", "half", ".5"], 0.5],
    ["fraction", ["33.3%", "33,3 %", "0,333"], 0.333],
    ["fps", ["25", "25 fps", "25p", "PAL", "25/1"], 25],
    ["fps", ["23,976"], 23.976],
    ["volume", ["20dB", "+20 dB", "10x", "1000%"], 10],
    ["volume", ["mute", "-inf dB", "0%"], 0],
    ["loudness", ["-14 LUFS", "−14lufs", "-14"], -14],
    ["pixels", ["1920px", "1920 pixels", "1,920"], 1920],
    ["pictureHeight", ["1080p", "1080px"], 1080],
    [
      "ratio",
      ["9:16", "9/16", "9x16", "9 × 16", "vertical", "[9, 16]", ["9", "16"], { width: 9, height: 16 }],
      [9, 16],
    ],
    ["ratio", ["2.39:1", "2,39:1", 2.39], [2.39, 1]],
    [
      "colour",
      ["red", " Red", "#f00", "#FF0000", "ff0000", "0xFF0000", "rgb(255, 0, 0)", "hsl(0 100% 50%)"],
      [255, 0, 0],
    ],
    [
      "colour",
      ["255,0,0", "(255, 0, 0)", "[255,0,0]", { r: 255, g: 0, b: 0 }, { r: 255, g: 0, b: 0, a: 1 }],
      [255, 0, 0],
    ],
    ["colour", ["#00000080", "rgba(0,0,0,0.5)", "black@0.5", "black@50%", [0, 0, 0, 0.5]], [0, 0, 0, 128]],
    ["colour", ["light blue"], [173, 216, 230]],
    ["colour", ["transparent"], [0, 0, 0, 0]],
    ["point", ["center", "Centre", "middle", ["center", "center"]], [0.5, 0.5]],
    ["point", ["top left", "left-top", "upperLeft", "top_left corner"], [0.05, 0.05]],
    [
      "point",
      [{ x: 0.5, y: "90%" }, "0.5,0.9", "(0.5, 0.9)", "50% 90%", "0,5; 0,9", "{x: .5, y: .9}"],
      [0.5, 0.9],
    ],
    ["position", [{ x: -1, y: "150%" }], [-1, 1.5]],
    ["position", ["center"], [0.5, 0.5]],
    ["anchor", ["Top Left", "top-left", "left top"], "top_left"],
    ["anchor", ["bottom"], "bottom_center"],
    [
      "box",
      [[0, 0, 0.5, 0.25], { left: 0, top: 0, w: "50%", h: "1/4" }],
      { x: 0, y: 0, width: 0.5, height: 0.25 },
    ],
  ])("%s reads %j", (kind, spellings, value) => {
    expect(spellings.map((typed) => read(fields[kind], typed))).toEqual(spellings.map(() => value));
  });

  it("reads a rate as the exact fraction", () => {
    expect(rateFromFps(read(fields.fps, "30000/1001"))).toEqual({ num: 30000, den: 1001 });
  });

  it.each([
    ["speed", "1:2", /ambiguous: "1:2" could mean 0.5 or 2/],
    ["time", "1,500", /ambiguous: "1,500" could mean 1.5 or 1500/],
    ["box", [0.1, 0.1, 0.5, 0.5], /ambiguous/],
    ["time", "00:00:01:12", /counts frames/],
    ["time", "12 frames", /counts frames/],
    ["time", "1:75", /must be a time/],
    ["time", "50%", /must be a time/],
    ["fraction", "0:01", /must be a fraction/],
    ["fraction", 50, /at most 1, not 50.*"50%"/],
    ["volume", -6, /at least 0, not -6.*"-6 dB"/],
    ["pixels", "2s", /must be a number of pixels/],
    ["pixels", "1080p", /must be a number of pixels/],
    ["colour", "reddish", /must be a colour/],
    ["point", "left right", /must be a point/],
    ["point", "0,5", /must be a point/],
    ["position", "left", /must be a point/],
    ["fps", "1/0", /must be/],
  ])("%s refuses %j with one message that names the cause", (kind, typed, message) => {
    const answer = read(fields[kind], typed);
    expect(answer).toMatch(message);
    expect(answer).not.toContain("\n");
  });

  it("reads no unit in a field without a kind", () => {
    expect(read(z.number(), "1:02")).toBe('it must be of type number, not "1:02".');
    expect(read(z.number(), "2,5")).toBe(2.5);
  });

  it("keeps a kind through zod's methods, and out of the JSON Schema", () => {
    const derive = (field) => field.positive().describe("d").nullable().default(1).optional().describe("e");
    expect(read(derive(fields.seconds), "500ms")).toBe(0.5);
    expect(shapeOf(derive(fields.seconds))).toEqual(shapeOf(derive(z.number())));
  });

  it("reads every clock time as the seconds that it was made from", () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 86_399_999 }), fc.constantFrom(".", ","), (ms, mark) => {
        const clock = new Date(ms).toISOString().slice(11, 23).replace(".", mark);
        expect([read(fields.time, clock), read(fields.time, `${ms}ms`)]).toEqual([ms / 1000, ms / 1000]);
      }),
      { seed: 1 },
    );
  });

  it("answers any value in any field with a result or an error, and reads a result as itself", () => {
    const all = Object.values(fields).filter((field) => field instanceof z.ZodType);
    const typed = fc.oneof(fc.jsonValue(), fc.stringMatching(/^[\d.,:x%/ smhdbp@#-]{0,8}$/));
    fc.assert(
      fc.property(fc.constantFrom(...all), typed, (field, value) => {
        const findings = new Findings();
        const result = readInput(field, value, findings);
        expect(findings.errors.length > 0).toBe(result === undefined);
        if (result !== undefined) expect(readInput(field, result, findings)).toEqual(result);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

describe("structure", () => {
  it("reads switches, names of fields, blanks, and one item for a list", () => {
    const schema = z.strictObject({
      fade_in: z.boolean(),
      text_color: fields.colour.nullable(),
      end: fields.time.optional(),
      times: z.array(fields.time),
    });
    expect(read(schema, { fadeIn: "Yes", "Text Colour": "none", end: "", times: "1:30" })).toEqual({
      fade_in: true,
      text_color: null,
      times: [90],
    });
  });

  it("refuses a field that is given in two spellings", () => {
    const schema = z.strictObject({ end: fields.time });
    expect(read(schema, { end: 1, End: 2 })).toMatch(/End is not a field/);
    expect(read(schema, { END: 1, End: 2 })).toMatch(/End is not a field/);
  });

  it("reads an object by the option of a union that it names", () => {
    const union = z.discriminatedUnion("do", [
      z.strictObject({ do: z.literal("wait"), by: fields.time }),
      z.strictObject({ do: z.literal("speed_up"), by: fields.speed }),
    ]);
    expect(read(union, { do: "Speed Up", by: "2x" })).toEqual({ do: "speed_up", by: 2 });
  });

  it.each([
    '\ufeff{"a": [1]}',
    "{a: [1,], // one\n}",
    '```json\r\n{"a": [1]}\r\n```',
    'Here it is:\n\n````\n{"a": [1]}\n````\nEnjoy.',
    '```{"a": [1]}```',
  ])("reads JSON pasted as %j", (text) => {
    expect(readJsonText(text)).toEqual({ a: [1] });
    expect(read(z.object({ a: z.array(z.int()) }), text)).toEqual({ a: [1] });
  });

  it("leaves a fence inside a string alone, and says where broken JSON breaks", () => {
    expect(readJsonText('{"a": "```x```"}')).toEqual({ a: "```x```" });
    expect(read(z.object({}), '{"a": 1 "b"}')).toMatch(/cannot be read as JSON: .* at 1:9/);
  });

  it("states the limit on nesting, for values and for text", () => {
    expect(readJsonText(nested(LIMITS.nesting))).toHaveLength(1);
    expect(() => readJsonText(nested(LIMITS.nesting + 1))).toThrow("more than 64 levels");
    expect(read(z.unknown(), JSON.parse(nested(100_000)))).toMatch("more than 64 levels");
    expect(read(z.array(z.unknown()), nested(100_000))).toMatch("more than 64 levels");
  });
});

describe("operations", () => {
  it.each([
    ["Fade", "fade"],
    ["SpeedChange", "speed_change"],
    [" speed-change", "speed_change"],
    ["Colour Adjust", "color_adjust"],
  ])("%j is %s", (typed, name) => {
    const example = OPERATIONS.find((known) => known.name === name)?.example;
    expect(operation({ ...example, op: typed }).op).toBe(name);
    expect(read(operationSpec, { op: typed })).toEqual({ op: name });
  });

  it("anchors what is placed by name, unless an anchor is given", () => {
    const logo = { op: "image_overlay", source: "a.png", position: "top left" };
    expect(operation(logo)).toMatchObject({ position: [0.05, 0.05], anchor: "top_left" });
    expect(operation({ anchor: "center", ...logo })).toMatchObject({ anchor: "center" });
  });

  it("does not let a crop's unit be overruled by its size", () => {
    expect(operation({ op: "crop", width: "50%", height: "200px" })).toMatchObject({
      width: 0.5,
      height: 200,
    });
    expect(operation({ op: "crop", width: "150%", height: 1 })).toMatch("width must be a fraction");
    expect(operation({ op: "crop", width: "1px", height: 1 })).toMatch("width must be a fraction");
  });
});

describe("mapPaths", () => {
  const schema = z.strictObject({
    files: z.array(fields.filePath).optional(),
    source: z.string().optional(),
    music: z.object({ file: fields.filePath.optional().describe("d") }).optional(),
    operations: z.array(operationSpec).default([]),
  });
  const moved = (value) => mapPaths(schema, value, (path) => `/new/${path}`);

  it("changes declared paths only, in a copy", () => {
    const operations = [
      { op: "image_overlay", source: "c" },
      { op: "full_image_overlay", source: "d" },
      { op: "text_overlay", text: "e", font_filename: "f" },
      { op: "add_subtitles", font_filename: "g" },
      { op: "unknown", source: "h" },
    ];
    const value = { files: ["a"], source: "not a path", music: { file: "b" }, operations };
    const before = JSON.stringify(value);
    expect(JSON.stringify(moved(value))).toBe(before.replace(/"([a-dfg])"/g, '"/new/$1"'));
    expect(JSON.stringify(value)).toBe(before);
  });

  it("finds paths however they are spelled", () => {
    expect(
      moved({ files: "a", Music: '{"file": "b"}', operations: { op: "ImageOverlay", Source: "c" } }),
    ).toEqual({
      files: ["/new/a"],
      music: { file: "/new/b" },
      operations: [{ op: "image_overlay", source: "/new/c" }],
    });
  });
});
