import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { findBinaries } from "../../src/media/binaries.ts";
import { connect } from "../support/client.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";
import {
  BLUE,
  colourGap,
  countFrom,
  Frame,
  ffmpeg,
  frameNumbers,
  framesOf,
  GREEN,
  H264,
  make,
  numberedClip,
  plainClip,
  RED,
} from "../support/media.ts";
import { Samples, soundOf } from "../support/sound.ts";

const server = await connect();
const [talk, silent, red, green, blue, whistle, clicks] = await Promise.all([
  make(
    "talk.mp4",
    "-f lavfi -i testsrc2=s=160x90:r=30 -i",
    [join(ROOT, "fixtures/speech.opus")],
    `-shortest ${H264}`,
  ),
  numberedClip({ seconds: 20, sound: null }),
  plainClip(RED, { seconds: 4 }),
  plainClip(GREEN),
  plainClip(BLUE, { size: "144x144" }),
  make("whistle.wav", "-f lavfi -i aevalsrc=0.8*sin(2*PI*15000*t):s=48000:d=1"),
  make("clicks.wav", "-f lavfi -i", ["aevalsrc='sin(2*PI*1500*t)*exp(-200*mod(t+0.35,0.55))':s=48000:d=11"]),
]);

/** The level of the whistle, which lies above all of the speech. */
async function whistleIn(path) {
  const bytes = await ffmpeg("-i", [path], "-af pan=mono|c0=c0,highpass=f=12000,highpass=f=12000 -f f32le -");
  const high = new Samples(new Float32Array(Uint8Array.from(bytes).buffer));
  return (time) => high.between(time - 0.01, time + 0.01).level;
}

describe("a music bed", () => {
  it("loops, and fades at both ends", async () => {
    const music_bed = { source: whistle, gain: 0.5, fade_in: 1, fade_out: 2 };
    const sound = await soundOf(
      (await server.render({ segments: [{ source: silent, duration: 5 }], music_bed })).output_path,
    );
    const levels = [0.5, 1.5, 2.5, 4.5].map((time) => sound.between(time - 0.01, time + 0.01).level);
    expect(levels).toEqual([0.2, 0.4, 0.4, 0.1].map((level) => expect.closeTo(level, 1.5)));
  });

  it("may play once", async () => {
    const sound = await soundOf(
      (
        await server.render({
          segments: [{ source: silent, duration: 2 }],
          music_bed: { source: whistle, loop: false, gain: 0.25 },
        })
      ).output_path,
    );
    expect(sound.between(0.2, 0.8).level).toBeCloseTo(0.2, 1.5);
    expect(sound.between(1.1, 2).peak).toBeLessThan(0.001);
  });

  it("ducks under speech wherever the edit has put it, and not under speech that is muted", async () => {
    const sentence = { source: talk, start: 0.4, end: 3.4 };
    const pause = { source: silent, duration: 2 };
    const segments = [
      pause,
      sentence,
      pause,
      { ...sentence, operations: [{ op: "speed_change", speed: 1.5 }] },
      { ...sentence, operations: [{ op: "volume_adjust", volume: 0 }] },
    ];
    const levelAt = await whistleIn(
      (await server.render({ segments, music_bed: { source: whistle, duck: 0.75 } })).output_path,
    );
    const shares = [2.3, 3.5, 6.3, 7.5, 8.5, 10.5].map((time) => levelAt(time) / levelAt(0.5));
    expect(shares).toEqual([0.25, 0.25, 1, 0.25, 0.25, 1].map((share) => expect.closeTo(share, 1)));
  });

  it("moves cuts onto its beats, also when it has looped", async () => {
    const segments = [1.3, 2, 1.7, 2.4, 3, 1.9, 1.2].map((duration, index) => ({
      source: silent,
      start: index * 2 + (index % 2) * 4,
      duration,
    }));
    const plan = { segments, music_bed: { source: clicks, sync_cuts: true } };
    const { output_path, repairs, warnings } = await server.render(plan);
    const numbers = await frameNumbers(output_path);
    const cuts = numbers.flatMap((number, frame) =>
      frame > 0 && number !== numbers[frame - 1] + 1 ? frame / 30 : [],
    );
    const beats = (await soundOf(output_path)).onsets(0.05);
    expect(cuts).toHaveLength(6);
    for (const cut of cuts)
      expect(Math.min(...beats.map((beat) => Math.abs(beat - cut)))).toBeLessThan(1 / 30);
    expect(new Set(repairs.map(({ code }) => code))).toEqual(new Set(["cut_synced"]));
    expect(warnings).toEqual([]);
    expect(
      (await server.call("repair_edit", { plan: (await server.call("repair_edit", { plan })).edit })).repairs,
    ).toEqual([]);
  });

  it("keeps to the beat of a short MP3 after many repeats", async () => {
    const source = await make("loop.mp3", "-i", [clicks], "-t 4.4 -c:a libmp3lame");
    const segments = [
      { color: "red", duration: 60.2 },
      { color: "blue", duration: 1 },
    ];
    const plan = { segments, music_bed: { source, sync_cuts: true }, output: { width: 64, height: 36 } };
    const { edit } = await server.call("repair_edit", { plan });
    const beats = (await soundOf((await server.render(plan)).output_path)).onsets(0.05);
    const cut = edit.segments[0].end;
    expect(Math.min(...beats.map((beat) => Math.abs(beat - cut)))).toBeLessThan(1 / 30);
  });
});

describe("overlays", () => {
  it("cover the frame or a region, later ones on top, while the sound below goes on", async () => {
    const overlays = [
      { source: green, at: 1, duration: 1 },
      { source: blue, at: 1.5, duration: 1, region: { x: 0.5, y: 0, width: 0.5, height: 0.5 } },
    ];
    const { output_path, output } = await server.render({ segments: [{ source: red }], overlays });
    expect(output.frames).toBe(120);
    const frames = await framesOf(output_path);
    const expected = {
      29: [RED, RED],
      30: [GREEN, GREEN],
      45: [GREEN, BLUE],
      60: [RED, BLUE],
      75: [RED, RED],
    };
    for (const [frame, [left, corner]] of Object.entries(expected)) {
      expect(colourGap(frames[frame].at(60, 100), left)).toBeLessThan(6);
      expect(colourGap(frames[frame].at(136, 8), corner)).toBeLessThan(6);
    }
    const sound = await soundOf(output_path);
    for (const start of [0.2, 1.2, 2.1])
      expect(sound.between(start, start + 0.3).level).toBeCloseTo(0.3, 1.5);
  });

  it("let the picture through where they are clear", async () => {
    const lowerThird = join(scratchFolder(), "third.svg");
    writeFileSync(
      lowerThird,
      '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="144"><rect y="100" width="256" height="44" fill="#2828c8"/></svg>',
    );
    const [frame] = await framesOf(
      (await server.render({ segments: [{ source: red }], overlays: [{ source: lowerThird, at: 0 }] }))
        .output_path,
    );
    expect(colourGap(frame.at(128, 40), RED)).toBeLessThan(6);
    expect(colourGap(frame.at(128, 120), BLUE)).toBeLessThan(6);
  });
});

describe("loudness", () => {
  it.each([-23, -14, -10])("lands on %s LUFS with true peaks under -1 dB", async (loudness) => {
    const { output_path, output } = await server.render({
      segments: [{ source: talk }],
      output: { loudness },
    });
    const { stderr } = await execa((await findBinaries()).ffmpeg, [
      "-i",
      output_path,
      "-af",
      "ebur128=peak=true",
      "-f",
      "null",
      "-",
    ]);
    const [measured, peak] = [/I: +(\S+) LUFS\n/, /Peak: +(\S+)/].map((pattern) =>
      Number(stderr.match(pattern)[1]),
    );
    expect(Math.abs(measured - loudness)).toBeLessThanOrEqual(0.5);
    expect(peak).toBeLessThan(-1);
    expect(output.loudness).toBeCloseTo(measured, 1);
  });
});

describe("a preview", () => {
  async function sheetsOf(input) {
    const { content } = await server.raw("preview_edit", input);
    const images = content
      .filter(({ type }) => type === "image")
      .map(({ data }) => sharp(Buffer.from(data, "base64")).raw().toBuffer({ resolveWithObject: true }));
    return {
      ...JSON.parse(content[0].text),
      sheets: (await Promise.all(images)).map(({ data, info }) => new Frame(data, info)),
      content,
    };
  }

  it("shows each segment as it will render, wherever post-operations move it", async () => {
    const post_operations = [
      { op: "freeze_frame", timestamp: 0, duration: 10 },
      { op: "color_adjust", brightness: 0.2 },
    ];
    const { times, sheets } = await sheetsOf({
      plan: { segments: [{ source: red }, { source: green }], post_operations },
    });
    expect(times).toEqual([12, 15]);
    const [sheet] = sheets;
    expect(colourGap(sheet.at(sheet.width / 2, sheet.height * 0.2), [251, 91, 91])).toBeLessThan(8);
    expect(colourGap(sheet.at(sheet.width / 2, sheet.height * 0.7), [91, 231, 91])).toBeLessThan(8);
  });

  it("keeps to a reply's limits, and names what is left", async () => {
    const { times, sheets, content } = await sheetsOf({
      plan: { segments: [{ source: silent }] },
      times: countFrom(0, 74, 0.2),
    });
    expect([times.length, sheets.length]).toEqual([72, 12]);
    expect(Math.max(...sheets.flatMap(({ width, height }) => [width, height]))).toBeLessThanOrEqual(768);
    expect(content.at(-1).text).toContain("[14.4,14.6]");
  });
});

describe("a folder", () => {
  it("is analysed past a bad file, and its catalog tells times, twins and flaws", async () => {
    const folder = scratchFolder();
    const dated = await make(
      "dated.mp4",
      "-i",
      [talk],
      "-t 2 -an -c copy -metadata creation_time=2024-05-06T07:08:09Z",
    );
    const dark = await make("dark.jpg", "-f lavfi -i testsrc2=s=320x180,hue=s=0,lutyuv=y=val/8 -frames:v 1");
    for (const [name, path] of Object.entries({ "2.mp4": dated, "10.MP4": dated, "night.jpg": dark }))
      copyFileSync(path, join(folder, name));
    for (const name of ["broken.mov", "notes.txt", "._2.mp4"])
      writeFileSync(join(folder, name), "not a video");
    const other = await connect();
    const { sources, warnings } = await other.call("analyze_video", { path: folder });
    expect(sources).toHaveLength(3);
    expect(warnings.filter(({ code }) => code === "source_unreadable")).toMatchObject([
      { location: join(folder, "broken.mov") },
    ]);
    expect(warnings.filter(({ field }) => field === "captions")).toHaveLength(1);
    expect((await other.call("build_catalog")).scenes).toMatchObject([
      { id: "2#0", captured_at: "2024-05-06T07:08:09Z" },
      { id: "10#0", duplicate_of: "2#0" },
      { id: "night#0", still: true, duration: 3, flaws: ["dark"] },
    ]);
  });
});
