import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { TRANSITIONS } from "../../src/compose/placement.ts";
import { connect } from "../support/client.ts";
import {
  BLUE,
  colourGap,
  countFrom,
  ffprobe,
  frameNumbers,
  framesOf,
  H264,
  make,
  numberedClip,
  plainClip,
  RED,
} from "../support/media.ts";
import { BEEPS, soundOf } from "../support/sound.ts";

const server = await connect();
const [tone, red, blue, tall] = await Promise.all([
  numberedClip(),
  plainClip(RED),
  plainClip(BLUE),
  plainClip(BLUE, { size: "72x128", seconds: 1 }),
]);

describe("the file", () => {
  it("is H.264 and AAC with fast start, tagged BT.709, without the source's metadata", async () => {
    const source = await make(
      "phone.mov",
      "-i",
      [tone],
      "-c copy -metadata location=+48.85+002.29/ -metadata title=Private -metadata:s:v handler_name=Private -timecode 01:00:00:00",
    );
    const { output_path } = await server.render({ segments: [{ source, start: 0.5 }] });
    const { video, audio, streams } = await ffprobe(output_path);
    expect(streams).toHaveLength(2);
    expect(video).toMatchObject({
      codec_name: "h264",
      pix_fmt: "yuv420p",
      r_frame_rate: "30/1",
      start_time: "0.000000",
      duration: "3.500000",
    });
    expect(video).toMatchObject({
      color_space: "bt709",
      color_primaries: "bt709",
      color_transfer: "bt709",
      color_range: "tv",
    });
    expect(audio).toMatchObject({
      codec_name: "aac",
      sample_rate: "48000",
      channels: 2,
      start_time: "0.000000",
    });
    const bytes = readFileSync(output_path, "latin1");
    expect(bytes.indexOf("moov")).toBeLessThan(bytes.indexOf("mdat"));
    expect(bytes).not.toMatch(/Private|48\.85|tmcd/);
  });
});

describe("colour", () => {
  it("comes out within 3 levels at the default quality", async () => {
    const colours = [
      RED,
      BLUE,
      [40, 180, 60],
      [128, 128, 128],
      [230, 190, 160],
      [250, 220, 30],
      [20, 60, 70],
    ];
    const sources = await Promise.all(colours.map((colour) => plainClip(colour, { seconds: 0.5 })));
    const { output, output_path } = await server.render({
      segments: sources.map((source) => ({ source })),
      output: { width: 320 },
    });
    expect(output.frames_encoded).toBe(15 * colours.length);
    const gaps = (await framesOf(output_path)).map((frame, index) =>
      colourGap(frame.centre, colours[Math.floor(index / 15)]),
    );
    expect(Math.max(...gaps)).toBeLessThanOrEqual(3);
  });
});

describe("mixed sources", () => {
  it("join at their own pitch and speed, and silent ones keep their place", async () => {
    const sources = await Promise.all([
      numberedClip({ seconds: 2 }),
      numberedClip({ seconds: 1, fps: "25", size: "128x72", sampleRate: 44100, channels: 1, first: 100 }),
      numberedClip({ seconds: 1, fps: "60", sound: null, first: 200 }),
      numberedClip({ seconds: 1, sampleRate: 22050, channels: 6, first: 300 }),
    ]);
    const { output, output_path } = await server.render({ segments: sources.map((source) => ({ source })) });
    expect(output).toMatchObject({ width: 256, height: 144, fps: 30, frames: 150 });
    const from25 = countFrom(0, 30).map((frame) => 100 + Math.floor((frame + 0.499) / 1.2));
    expect(await frameNumbers(output_path)).toEqual([
      ...countFrom(0, 60),
      ...from25,
      ...countFrom(200, 30, 2),
      ...countFrom(300, 30),
    ]);
    const sound = await soundOf(output_path);
    for (const start of [1, 2, 4]) expect(sound.between(start + 0.1, start + 0.9).pitch).toBeCloseTo(440, -1);
    expect(sound.between(2.1, 2.9).level).toBeCloseTo(0.3, 1);
    expect(sound.between(3.05, 3.95).peak).toBeLessThan(0.001);
  });

  it.each([
    ["contain", [0, 0, 0]],
    ["cover", BLUE],
    ["blur", BLUE],
  ])("are fitted by %s", async (fit, side) => {
    const { output_path, repairs } = await server.render({
      segments: [{ source: red }, { source: tall }],
      output: { fit },
    });
    expect(repairs).toEqual([
      {
        location: "segments[1]",
        field: "dimensions",
        old: "72x128",
        new: "256x144",
        code: "concat_mismatch",
      },
    ]);
    const frame = (await framesOf(output_path))[75];
    for (const x of [92, 164]) expect(colourGap(frame.at(x, 72), BLUE)).toBeLessThan(6);
    for (const x of [78, 178]) expect(colourGap(frame.at(x, 72), side)).toBeLessThan(6);
  });

  it("keep every frame of a fast source in slow motion", async () => {
    const source = await numberedClip({ seconds: 1, fps: "120" });
    const { output_path } = await server.render({
      segments: [{ source, operations: [{ op: "speed_change", speed: 0.25 }] }],
      output: { fps: 30 },
    });
    expect(await frameNumbers(output_path)).toEqual(countFrom(0, 120));
  });
});

describe("cuts", () => {
  it("keep sound on its frame after 200 of them at 29.97 fps", async () => {
    const fps = 30000 / 1001;
    const beepEvery10Frames = BEEPS.replace("mod(t,1)", `mod(t,${10 / fps})`);
    const source = await numberedClip({
      seconds: 20,
      fps: "30000/1001",
      sound: beepEvery10Frames,
      sampleRate: 44100,
    });
    const firsts = countFrom(0, 200).map((cut) => 8 + 10 * ((cut * 3) % 58));
    const { output_path } = await server.render({
      segments: firsts.map((first) => ({ source, start: first / fps, end: (first + 7) / fps })),
    });
    expect(await frameNumbers(output_path)).toEqual(firsts.flatMap((first) => countFrom(first, 7)));
    const onsets = (await soundOf(output_path)).onsets(0.3);
    expect(onsets).toHaveLength(200);
    expect(Math.max(...onsets.map((time, cut) => Math.abs(time - (cut * 7 + 2) / fps)))).toBeLessThan(0.002);
  });

  it("do not click", async () => {
    const source = await numberedClip({ sound: "0.8*sin(2*PI*97*t)" });
    const segments = [0.1, 2.03, 0.77, 3.1, 1.5].map((start) => ({ source, start, duration: 0.4 }));
    const sound = await soundOf((await server.render({ segments })).output_path);
    expect(sound.largestStep).toBeLessThan(0.03);
  });

  it.each([30, 23.976])("do not notch continuous sound at %s fps", async (fps) => {
    const segments = [0, 0.7, 1.13, 2.5].map((start, index, starts) => ({
      source: tone,
      start,
      end: starts[index + 1] ?? 3,
    }));
    const sound = await soundOf((await server.render({ segments, output: { fps } })).output_path);
    const levels = countFrom(0.1, 1100, 0.0025).map((time) => sound.between(time, time + 1 / 440).level);
    expect(Math.min(...levels)).toBeGreaterThan(0.28);
  });
});

describe("transitions", () => {
  it("crossfade picture and sound, and shorten the programme", async () => {
    const quiet = await make("quiet.mp4", "-i", [blue], "-an -c copy");
    const { output, output_path } = await server.render({
      segments: [{ source: red }, { source: quiet, transition_in: { type: "fade", duration: 1 } }],
    });
    expect(output.frames).toBe(90);
    const frames = await framesOf(output_path);
    for (const [frame, colour] of [
      [29, RED],
      [45, [120, 40, 120]],
      [60, BLUE],
    ])
      expect(colourGap(frames[frame].centre, colour)).toBeLessThan(5);
    expect((await soundOf(output_path)).between(1.48, 1.52).level).toBeCloseTo(0.15, 1);
  });

  it("wipe in the named direction, and may cut the sound half-way", async () => {
    const quiet = await make("quiet.mp4", "-i", [blue], "-an -c copy");
    const transition_in = { type: "wipeleft", duration: 1, audio: false };
    const { output_path } = await server.render({
      segments: [{ source: red }, { source: quiet, transition_in }],
    });
    const middle = (await framesOf(output_path))[45];
    expect(colourGap(middle.at(110, 72), RED)).toBeLessThan(5);
    expect(colourGap(middle.at(146, 72), BLUE)).toBeLessThan(5);
    const sound = await soundOf(output_path);
    expect(sound.between(1.3, 1.48).level).toBeCloseTo(0.3, 1);
    expect(sound.between(1.54, 2).peak).toBeLessThan(0.01);
  });

  it("all render, even where two overlap", async () => {
    const segments = [undefined, ...TRANSITIONS].map((type, index) => ({
      source: index % 2 ? red : blue,
      duration: 0.3,
      transition_in: type && { type, duration: 0.2 },
    }));
    const { output, output_path } = await server.render({ segments, output: { width: 64 } });
    expect(output.frames).toBe(9 + 3 * TRANSITIONS.length);
    expect(Number((await ffprobe(output_path)).video.nb_read_packets)).toBe(output.frames);
  });
});

describe("post-operations", () => {
  it("act on the programme's clock, across cuts", async () => {
    const plan = {
      segments: [
        { source: tone, start: 2, end: 3 },
        { source: tone, end: 1 },
      ],
      post_operations: [
        { op: "speed_change", speed: 2 },
        { op: "freeze_frame", timestamp: 0.5, duration: 0.1, position: "before" },
        { op: "resize", width: 128 },
      ],
    };
    const { output, output_path } = await server.render(plan);
    expect(output).toMatchObject({ width: 128, height: 72 });
    expect(await frameNumbers(output_path)).toEqual([
      ...countFrom(60, 15, 2),
      0,
      0,
      0,
      ...countFrom(0, 15, 2),
    ]);
  });
});

describe("the span cache", () => {
  it("encodes only the segment that changed, even if that moves the rest", async () => {
    const plan = (end) => ({
      segments: [0.1, 0.2, 0.3].map((brightness, index) => ({
        source: tone,
        end: index === 0 ? end : 3,
        operations: [{ op: "color_adjust", brightness }],
      })),
    });
    expect((await server.render(plan(3))).output).toMatchObject({ frames_encoded: 270, frames_cached: 0 });
    const { output, output_path } = await server.render(plan(2.5));
    expect(output).toMatchObject({ frames_encoded: 75, frames_cached: 180 });
    expect(await frameNumbers(output_path)).toEqual([
      ...countFrom(0, 75),
      ...countFrom(0, 90),
      ...countFrom(0, 90),
    ]);
  });
});

describe("the report", () => {
  const darkMiddle = "testsrc2=s=256x144:r=30:d=6,drawbox=c=black:t=fill:enable='between(n,60,119)'";
  const quietMiddle = "aevalsrc='0.3*sin(2*PI*440*t)*not(between(t,1.5,4.5))':s=48000:d=6";

  it.each([
    ["copied", []],
    ["encoded", [{ op: "resize", width: 128 }]],
  ])("names black and silent stretches in %s footage", async (_, operations) => {
    const source = await make(
      "gap.mp4",
      "-f lavfi -i",
      [darkMiddle],
      "-f lavfi -i",
      [quietMiddle],
      `${H264} -g 30`,
    );
    const { output, warnings } = await server.render({
      segments: [{ source: red, duration: 1 }, { source }],
      post_operations: operations,
    });
    expect(output.black).toEqual([{ start: 3, end: 5 }]);
    expect(output.silent).toEqual([{ start: 2.5, end: 5.5 }]);
    expect(warnings.map(({ code }) => code)).toEqual(["black_stretch", "silent_stretch"]);
  });

  it("passes over what the plan asked for", async () => {
    const operations = [
      { op: "fade", mode: "in_out" },
      { op: "freeze_frame", timestamp: 1.5, duration: 3 },
    ];
    const muted = [{ op: "volume_adjust", volume: 0 }];
    const { warnings } = await server.render({
      segments: [
        { source: tone, operations },
        { source: tone, operations: muted },
      ],
    });
    expect(warnings).toEqual([]);
  });
});
