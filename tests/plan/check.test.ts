import { describe, expect, it } from "vitest";
import { codesOf, connect } from "../support/client.ts";
import { H264, make, numberedClip } from "../support/media.ts";

const server = await connect();
const twoShots = "testsrc2=s=256x144:r=30:d=2[a];smptebars=s=256x144:r=30:d=2[b];[a][b]concat";
const [wide, large, tall, photo, shots] = await Promise.all([
  numberedClip({ seconds: 4 }),
  numberedClip({ seconds: 1, size: "320x180", fps: "25" }),
  numberedClip({ seconds: 3, size: "180x320", fps: "24000/1001" }),
  make("photo.jpg", "-f lavfi -i testsrc2=s=1600x1200 -frames:v 1"),
  make("shots.mp4", "-f lavfi -i", [twoShots], H264),
]);
await server.call("analyze_video", { path: shots });

const validate = (plan) => server.call("validate_edit", { plan });
const repair = (plan) => server.call("repair_edit", { plan });
const one = (fields) => ({ segments: [{ source: wide, ...fields }] });

describe("validation", () => {
  it("gives every problem at once, each at its place", async () => {
    const { valid, errors, output } = await validate({
      segments: [
        { scene_id: "shots#7", operations: [{ op: "blur" }], transition_in: null },
        { source: wide, strat: 1 },
        { source: "/no/such.mp4" },
        {
          source: wide,
          operations: [
            { op: "crop", width: 999, height: 10 },
            { op: "fade", mode: "in", window: { stop: 9 } },
          ],
        },
      ],
      post_operations: [{ op: "speed_change", speed: 1e-9 }],
    });
    expect({ valid, output }).toEqual({ valid: false, output: null });
    expect(errors).toMatchObject([
      {
        code: "unknown_scene_ids",
        value: ["shots#7"],
        message: expect.stringContaining("shots#0 to shots#1"),
      },
      {
        code: "schema_invalid",
        location: "segments[1]",
        field: "strat",
        message: expect.stringContaining('"start"'),
      },
      {
        code: "schema_invalid",
        location: "segments[0].operations[0]",
        message: expect.stringContaining('"blur_effect"'),
      },
      { code: "source_unreadable", location: "segments[2]" },
      { code: "crop_exceeds_source", location: "segments[3].operations[0]", op: "crop" },
      { code: "schema_invalid", location: "post_operations[0]", field: "speed", limit: 0.01 },
      { code: "effect_window_exceeds_duration", location: "segments[3].operations[1]", value: 9, limit: 4 },
    ]);
  });

  it.each([
    ["schema_invalid", "not JSON"],
    ["schema_invalid", [1]],
    ["schema_invalid", { segments: [] }],
    ["schema_invalid", { segments: [{}] }],
    ["schema_invalid", one({ scene_id: "shots#0" })],
    ["schema_invalid", one({ operations: [{ op: "resize", width: 100_000 }] })],
    ["schema_invalid", one({ remove: [{ start: 1 }] })],
    ["segment_range", one({ start: 2, end: 1 })],
    ["segment_range", one({ start: 5 })],
    ["segment_range", one({ end: 2, duration: 1 })],
    ["segment_range", { segments: [{ scene_id: "shots#1", start: 0, end: 1 }] }],
    ["segment_negative", one({ end: -1 })],
    ["degenerate_duration", one({ start: 1, end: 1.001 })],
    ["degenerate_duration", one({ remove: [{ start: 0, end: 9 }] })],
    ["degenerate_duration", one({ duration: 0.1, operations: [{ op: "speed_change", speed: 100 }] })],
    ["transition_too_long", one({ transition_in: { type: "fade", duration: 1 } })],
    ["limit_exceeded", one({ operations: Array(3).fill({ op: "speed_change", speed: 0.01 }) })],
    ["limit_exceeded", { segments: [{ source: tall }], output: { width: 8000 } }],
    ["limit_exceeded", { ...one({}), overlays: Array(64).fill({ source: wide, at: 0 }) }],
    ["audio_track_missing", one({ audio_track: 1 })],
    ["op_timestamp_out_of_range", { ...one({}), overlays: [{ source: wide, at: 4 }] }],
  ])("and repair both refuse with %s: %j", async (code, plan) => {
    expect(codesOf(await validate(plan))).toEqual([code]);
    expect(await repair(plan)).toMatchObject({ edit: null, errors: [{ code }] });
  });

  it("warns of a flash of another shot, a glimpse, and heavy enlargement", async () => {
    const { valid, warnings } = await validate({
      segments: [
        { scene_id: "shots#0", end: 2.07 },
        { source: wide, duration: 0.1 },
        { scene_id: "shots#1" },
      ],
      output: { width: 1280 },
    });
    expect(valid).toBe(true);
    expect(warnings).toMatchObject([
      { code: "flash_frame", location: "segments[0]", field: "end", value: 2, limit: 2 },
      { code: "heavy_upscale", location: "segments[0]", value: 5 },
      { code: "flash_frame", location: "segments[1]", value: 3 },
    ]);
  });
});

describe("repair", () => {
  it("clamps what has one right answer, and gives a plan that needs no more", async () => {
    const plan = {
      segments: [
        { source: wide, start: -1, end: 1 },
        { scene_id: "shots#1", duration: 9, transition_in: { type: "dissolve", duration: 5 } },
      ],
      output: { width: 255, height: 144 },
    };
    const { edit, repairs } = await repair(plan);
    expect(repairs).toEqual([
      { location: "output", field: "width", old: 255, new: 256, code: "odd_size" },
      { location: "segments[0]", field: "start", old: -1, new: 0, code: "segment_negative" },
      { location: "segments[1]", field: "duration", old: 9, new: 2, code: "segment_end_exceeds_source" },
      {
        location: "segments[1]",
        field: "transition_in.duration",
        old: 5,
        new: 0.967,
        code: "transition_too_long",
      },
    ]);
    expect(edit.segments[1]).toMatchObject({ source: shots, start: 2, end: 4 });
    expect(await repair(edit)).toEqual({ edit, repairs: [], errors: [] });
  });
});

describe("the canvas", () => {
  it.each([
    [
      "is the largest picture of the main orientation, at the main rate",
      { segments: [wide, large, tall] },
      [320, 180, 30],
    ],
    ["turns with the running time", { segments: [large, tall] }, [180, 320, 23.976]],
    ["is not set by a photo among videos", { segments: [photo, large] }, [320, 180, 25]],
    ["is the photo's if there are only photos", { segments: [photo] }, [1600, 1200, 30]],
    [
      "keeps its shape if one side is given",
      { segments: [wide], output: { height: 72, fps: 29.97 } },
      [128, 72, 29.97],
    ],
    [
      "follows post-operations",
      {
        segments: [wide],
        post_operations: [
          { op: "crop", width: 0.5, height: 1 },
          { op: "resample_fps", fps: 12 },
        ],
      },
      [128, 144, 12],
    ],
    [
      "ends at a given size whatever they do",
      {
        segments: [wide],
        post_operations: [{ op: "resize", width: 64 }],
        output: { width: 200, height: 200 },
      },
      [200, 200, 30],
    ],
  ])("%s", async (_, { segments, ...rest }, [width, height, fps]) => {
    const { output } = await validate({ segments: segments.map((source) => ({ source })), ...rest });
    expect(output).toMatchObject({ width, height, fps });
  });
});
