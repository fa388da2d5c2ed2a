import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { countFrom, ffprobe, make } from "../support/media.ts";
import { soundOf } from "../support/sound.ts";
import { fileOf, patched } from "./bytes.ts";
import { BEEP_TIMES, card, cardFile, expectBeeps, framesAt, runtime, soundFrom, testKinds } from "./card.ts";

const [whole, cover, server] = await Promise.all([
  card("whole.mov", "-c:a pcm_s16le"),
  make("cover.png", "-f lavfi -i color=blue:s=300x300 -frames:v 1"),
  connect(),
]);

const notesAre = (codes) => (source) => expect(source.notes.map(({ code }) => code)).toEqual(codes);
const HUM = "-f lavfi -i aevalsrc=0.5*sin(2*PI*200*t):s=48000:d=6";

/** A hum, then the card's own sound as the default. */
const twoSounds = (name, codec) =>
  make(
    name,
    "-i",
    [whole],
    HUM,
    `-map 0:v -map 1:a -map 0:a -c:v copy ${codec}`,
    "-disposition:a:0 0 -disposition:a:1 default",
  );

/** The beeps on one channel only. */
const inLayout = (layout, channel, codec, name = "layout.mkv") => ({
  make: () => make(name, "-i", [whole], `-c:v copy -af pan=${layout}|${channel}=c0 -c:a ${codec}`),
});

testKinds("tracks", {
  "two audio tracks": {
    make: () => twoSounds("two.mkv", "-c:a flac"),
    also: notesAre(["several_audio_tracks"]),
  },
  "two video tracks": {
    make: () =>
      make(
        "two.mov",
        "-f lavfi -i color=s=320x240:d=6 -i",
        [whole],
        "-map 0 -map 1 -c copy -c:v:0 libx264 -disposition:v:0 0 -disposition:v:1 default",
      ),
    also: notesAre(["several_video_tracks"]),
  },
  "cover art": {
    make: () =>
      make("art.mp4", "-i", [cover], "-i", [whole], "-map 0 -map 1 -c:v copy -disposition:v:0 attached_pic"),
    also: notesAre([]),
  },
  "a timecode track": {
    make: () => make("coded.mov", "-i", [whole], "-c copy -timecode 10:00:00:00"),
    also: (source) => expect(source.timecode).toBe("10:00:00:00"),
  },
  "a default track with no decoder": {
    async make() {
      const path = await make("odd.mkv", "-i", [whole], HUM, "-map 0:v -map 1:a -map 0:a -c copy -c:a:0 ac3");
      return patched(path, "A_AC3", (bytes, at) => bytes.write("A_XYZ", at));
    },
    also: notesAre(["track_without_decoder"]),
  },
  "5.1, with speech in the centre": inLayout("5.1", "FC", "flac"),
  "7.1": inLayout("7.1", "SL", "flac"),
  "one channel that is labelled left": inLayout("FL", "FL", "pcm_s16le", "layout.mov"),
  "four microphones": inLayout("4c", "c3", "pcm_s16le"),
  "ten microphones": {
    make: () =>
      make("ten.mkv", "-i", [whole], "-c:v copy -filter_complex", ["asplit=10,amerge=10"], "-c:a pcm_s16le"),
  },
  "sound at 11,025 Hz": { make: () => make("low.mov", "-i", [whole], "-c:v copy -ar 11025 -c:a pcm_s16le") },
});

test.concurrent("audio_track chooses a track, and one that is missing is named", async () => {
  const source = await twoSounds("two.mp4", "-c:a alac");
  const { output_path } = await server.render({ segments: [{ source, end: 1, audio_track: 0 }] });
  expect((await soundOf(output_path)).between(0.1, 0.9).pitch).toBeCloseTo(200, -1);
  const { errors } = await server.call("validate_edit", { plan: { segments: [{ source, audio_track: 2 }] } });
  expect(errors).toMatchObject([{ code: "audio_track_missing", limit: 1 }]);
});

describe.concurrent("files with only sound", () => {
  test.for([
    ["a.wav", ""],
    ["a.flac", ""],
    ["a.m4a", ""],
    ["a.mp3", "-q:a 2 -ar 44100"],
    ["a.opus", ""],
    ["a.ogg", "-c:a vorbis -strict -2 -ac 2"],
    ["art.mp3", `-i ${cover} -map 0:a -map 1 -c:v copy`],
  ])("%s has its length, and no priming before its sound", async ([name, args]) => {
    const source = await runtime.open(
      await make(name, "-i", [await cardFile()], args.includes("-map") ? "" : "-vn", args),
    );
    expect(source.picture).toBeNull();
    expect(Math.abs(source.duration - 6)).toBeLessThan(0.04);
    for (const start of [0, 4]) expectBeeps(await soundFrom(source, start), start, BEEP_TIMES, 0.003);
  });

  test("can be a segment", async () => {
    const source = await make("a.mp3", "-i", [whole]);
    const { output_path } = await server.render({
      segments: [{ source, start: 3, end: 4 }],
      output: { width: 64, height: 64 },
    });
    expectBeeps(await soundOf(output_path), 3, [3.8]);
  });
});

test.concurrent.for(["one.mp4", "one.mkv", "one.ts"])("%s, a video of one frame, shows it", async (name) => {
  const path = await card(name, "-an -ss 0.28 -frames:v 1");
  const source = await runtime.open(path);
  expect(source.duration).toBeCloseTo(0.04, 2);
  expect((await framesAt(source, [{ from: 0, to: 1 }]))[0].number).toBe(7);
  const { output_path } = await server.render({ segments: [{ source: path }] });
  expect((await ffprobe(output_path)).video.nb_read_packets).toBe(String(source.frames));
});

test.concurrent("a recording that broke off, in a format that needs no index, gives what it holds", async () => {
  const bytes = await readFile(await card("whole.ts", "-an -bf 0"));
  const source = await runtime.open(await fileOf("half.ts", bytes.subarray(0, (bytes.length >> 1) + 50)));
  expect(source.duration).toBeCloseTo(3, 0);
  const frames = await framesAt(source, [{ from: 0, to: source.frames }]);
  expect(frames).toHaveLength(source.frames);
  expect(frames.slice(0, 60).map((frame) => frame.number)).toEqual(countFrom(0, 60));
});
