import { beforeAll, expect, it } from "vitest";
import { connect } from "../support/client.ts";
import { BLUE, colourGap, framesOf, plainClip } from "../support/media.ts";

let [server, source] = [];
beforeAll(async () => {
  [server, source] = await Promise.all([connect(), plainClip(BLUE)]);
});

it("renders a plan whose values are spelled as people type them", async () => {
  const operations = [
    { op: "Speed Change", speed: "2x" },
    { op: "Flash", colour: "red", attackFrames: "1 frame", window: { start: "500ms" } },
  ];
  const { output_path, output } = await server.render({
    segments: [{ source, end: "00:00:01,600", operations }],
    output: { width: "128px", fps: "25/1" },
  });
  expect(output).toMatchObject({ width: 128, fps: 25, frames: 20 });
  const reddest = (await framesOf(output_path)).map(({ centre }) => colourGap(centre, [255, 0, 0]));
  expect(Math.min(...reddest)).toBeLessThan(5);
});

it("does not read a speed as a clock time", async () => {
  const plan = { segments: [{ source, operations: [{ op: "speed_change", speed: "1:2" }] }] };
  const { errors } = await server.call("validate_edit", { plan });
  expect(errors).toMatchObject([{ field: "speed", message: expect.stringContaining("0.5 or 2") }]);
});

it.each([
  ["an object", (text) => JSON.parse(text), 3000],
  ["text", (text) => text, 100_000],
])("states the limit on nesting for a plan sent as %s", async (_, send, levels) => {
  const plan = send(`{"segments": ${"[".repeat(levels)}${"]".repeat(levels)}}`);
  const { errors } = await server.call("validate_edit", { plan });
  expect(errors).toMatchObject([{ message: expect.stringContaining("more than 64 levels") }]);
});
