import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { once } from "../../src/core/memo.ts";
import { sum } from "../../src/core/numbers.ts";
import { connect } from "../support/client.ts";
import { CORPUS, scratchFolder } from "../support/folders.ts";
import { countFrom, ffmpeg, ffprobe } from "../support/media.ts";

const manifest = CORPUS ? JSON.parse(readFileSync(join(CORPUS, "manifest.json"), "utf8")) : [];
const videos = manifest.filter((entry) => entry.width);

/** An empty folder for a model: speech has tests of its own, and would take most of the time here. */
const server = once(() => connect({ env: { REELWRIGHT_WHISPER_MODEL: scratchFolder() } }));

const SIDE = 32;
const SOUND_RATE = 4000;
/** How far on either side a better match is looked for. */
const SEARCH_SECONDS = 0.2;

function displayedSize({ width, height, sar = "1:1", rotation }) {
  const [across, down] = sar.split(":").map(Number);
  const wide = Math.round((width * across) / down);
  return rotation % 180 ? { width: height, height: wide } : { width: wide, height };
}

/** From -1 to 1. */
function correlation(a, b) {
  const length = Math.min(a.length, b.length);
  let [x, y, xx, yy, xy] = [0, 0, 0, 0, 0];
  for (let i = 0; i < length; i++) {
    [x, y, xx, yy, xy] = [x + a[i], y + b[i], xx + a[i] ** 2, yy + b[i] ** 2, xy + a[i] * b[i]];
  }
  return (length * xy - x * y) / Math.sqrt((length * xx - x * x) * (length * yy - y * y)) || 0;
}

/** 1 for equal pictures, less by their mean difference as a share of white. */
function closeness(a, b) {
  return 1 - a.reduce((total, level, i) => total + Math.abs(level - b[i]), 0) / a.length / 255;
}

/** An HDR pixel's signal, from 0 to 1, as light in nits (ITU-R BT.2100). */
const NITS = {
  smpte2084: (signal) =>
    signal
      .map((value) => value ** (1 / 78.84375))
      .map((root) => 1e4 * (Math.max(0, root - 0.8359) / (18.8516 - 18.6875 * root)) ** 6.2774),
  "arib-std-b67"(signal) {
    const [r, g, b] = signal.map((value) =>
      value < 0.5 ? value ** 2 / 3 : (Math.exp((value - 0.5599) / 0.1788) + 0.2847) / 12,
    );
    return [r, g, b].map((value) => 1000 * value * (0.2627 * r + 0.678 * g + 0.0593 * b) ** 0.2);
  },
};

/** A plain decode leaves HDR washed out. This shows it in BT.709, with 203 nits as white and highlights rolled off. */
function toneMapped(frame, nitsOf) {
  return countFrom(0, frame.length / 3, 3).flatMap((at) => {
    const [r, g, b] = nitsOf([...frame.subarray(at, at + 3)].map((level) => level / 255));
    const light = [
      1.66 * r - 0.588 * g - 0.073 * b,
      1.133 * g - 0.125 * r - 0.008 * b,
      1.119 * b - 0.018 * r - 0.101 * g,
    ];
    const white = Math.hypot(203, Math.max(...light));
    return light.map((nits) => 255 * (Math.max(0, nits) / white) ** (1 / 2.4));
  });
}

/** A plain FFmpeg decode from the file's start, with none of our seeking or clocks. */
async function decode(path, fps, seconds, hasSound) {
  const [picture, sound] = ["picture", "sound"].map((name) => join(scratchFolder(), name));
  const small = `fps=${fps}:start_time=0,scale=${SIDE}:${SIDE}:flags=bicubic+accurate_rnd+full_chroma_int,format=rgb24,tpad=stop=-1:stop_mode=clone`;
  const mono = `aresample=${SOUND_RATE}:async=1:min_hard_comp=0.02:first_pts=0,aformat=channel_layouts=mono`;
  await ffmpeg(
    "-i",
    [path],
    `-map 0:v:0 -t ${seconds} -vf ${small} -f rawvideo`,
    [picture],
    ...(hasSound ? [`-map 0:a:0 -t ${seconds} -af ${mono} -f s16le`, [sound]] : []),
  );
  const bytes = readFileSync(picture);
  const area = 3 * SIDE ** 2;
  const frames = countFrom(0, bytes.length / area, area).map((at) => bytes.subarray(at, at + area));
  return { frames, sound: hasSound && new Int16Array(Uint8Array.from(readFileSync(sound)).buffer) };
}

/** How well each place near `expected` matches, best first. */
function matches(expected, reach, score) {
  const places = countFrom(expected - reach, 2 * reach + 1).filter((place) => place >= 0);
  return places.map((place) => ({ place, score: score(place) })).sort((a, b) => b.score - a.score);
}

describe.skipIf(!CORPUS).concurrent("real files", () => {
  test.for(videos)("$file", async (entry) => {
    const { call, raw, render } = await server();
    const path = join(CORPUS, entry.file);
    const size = displayedSize(entry);
    const analysis = await call("analyze_video", { path, profile: "editing" });
    expect(analysis).toMatchObject(size);
    // A container's length takes in the sound's priming and padding.
    expect(Math.abs(analysis.duration - entry.duration)).toBeLessThan(0.11);

    const { fps } = analysis;
    const first = Math.round(Math.min(analysis.duration * 0.4, 4) * fps);
    const end = Math.min(first / fps + 1, analysis.duration);
    const scale = 320 / Math.max(size.width, size.height);
    const plan = { segments: [{ source: path, start: first / fps, end }] };
    const predicted = (await call("validate_edit", { plan })).output;
    expect(predicted).toMatchObject({ width: size.width & ~1, height: size.height & ~1 });
    const shrink = { op: "resize", width: 2 * Math.round((size.width * scale) / 2) };
    const { output_path, output } = await render({ ...plan, post_operations: [shrink] });
    const { video } = await ffprobe(output_path);
    expect(Number(video.duration)).toBeCloseTo(end - first / fps, 1);
    expect(video.width / video.height).toBeCloseTo(size.width / size.height, 1);

    const catalog = await raw("build_catalog", { sources: [path] });
    const [scene] = JSON.parse(catalog.content[0].text).scenes;
    const [rendered, original] = await Promise.all([
      decode(output_path, fps, output.duration, entry.has_audio),
      decode(path, fps, Math.max(end + 2 * SEARCH_SECONDS, scene.end), entry.has_audio),
    ]);

    const keyframe = sharp(Buffer.from(catalog.content.find(({ type }) => type === "image").data, "base64"));
    const { width, height } = await keyframe.metadata();
    expect(width / height).toBeCloseTo(size.width / size.height, 1);
    const small = await keyframe.resize(SIDE, SIDE, { fit: "fill" }).raw().toBuffer();
    const upsideDown = await keyframe.flip().toBuffer();
    const nitsOf = NITS[entry.color_transfer];
    const wanted = nitsOf ? original.frames.map((frame) => toneMapped(frame, nitsOf)) : original.frames;
    const nearest = (likeness, pixels) => Math.max(...wanted.map((frame) => likeness(pixels, frame)));
    expect(nearest(correlation, small)).toBeGreaterThan(0.9);
    expect(nearest(closeness, small)).toBeGreaterThan(Math.max(0.95, nearest(closeness, upsideDown)));

    const seenBy = (likeness) =>
      matches(first, Math.floor(SEARCH_SECONDS * fps), (place) => {
        const scores = rendered.frames.map((frame, index) => likeness(frame, wanted[place + index]));
        return sum(scores) / scores.length;
      });
    expect(seenBy(correlation)[0].score).toBeGreaterThan(0.95);
    // Levels time a fade, which correlation cannot.
    const seen = seenBy(closeness);
    expect(seen[0].score).toBeGreaterThan(0.95);

    let heardAt = first / fps;
    if (entry.has_audio && rendered.sound.some((sample) => Math.abs(sample) > 30)) {
      const [heard] = matches(Math.round(heardAt * SOUND_RATE), SEARCH_SECONDS * SOUND_RATE, (place) =>
        correlation(rendered.sound, original.sound.subarray(place)),
      );
      expect(heard.score).toBeGreaterThan(0.8);
      heardAt = heard.place / SOUND_RATE;
    }
    // A picture that hardly moves matches as well in several places.
    const seenAt = seen.filter(({ score }) => score > seen[0].score - 0.0003).map(({ place }) => place);
    expect(Math.min(...seenAt.map((place) => Math.abs(place - heardAt * fps)))).toBeLessThanOrEqual(1);
  });
});
