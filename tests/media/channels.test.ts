import { describe, expect, test } from "vitest";
import { SAMPLE_RATE } from "../../src/core/time.ts";
import { monoBlocks } from "../../src/media/pcm.ts";
import { PcmReader } from "../../src/media/pcm-reader.ts";
import { chosenTrack, withSoundTrack } from "../../src/media/source.ts";
import { ffmpeg, make } from "../support/media.ts";
import { Samples } from "../support/sound.ts";
import { patched } from "./bytes.ts";
import { runtime, server } from "./card.ts";

const tone = (hertz, level = 0.3) => `${level}*sin(2*PI*${hertz}*t)`;
const during = (start, end, wave) => `if(between(t,${start},${end}),${wave},0)`;
const [A, B, BASS] = [tone(440), tone(700), tone(60)];
const HISS = "0.001*(random(0)-0.5)";

/** A lavfi input with a channel for each expression. */
function waves(channels, { seconds = 3, rate = 48000, layout = "" } = {}) {
  return [
    "-f",
    "lavfi",
    "-i",
    `aevalsrc='${channels.join("|")}':s=${rate}:d=${seconds}${layout && `:c=${layout}`}`,
  ];
}

/** Long enough to be judged by excerpts, of which none holds the seconds from 10 to 20. */
const LONG = { seconds: 200, rate: 4000 };

/** A WAV whose channel mask is 0, as a field recorder writes it. */
async function unlabelled(channels, options) {
  const path = await make("recorder.wav", waves(channels, options));
  const EXTENSIBLE = 0xfffe;
  return patched(
    path,
    "WAVEfmt ",
    (bytes, at) => bytes.readUInt16LE(at + 12) === EXTENSIBLE && bytes.writeUInt32LE(0, at + 32),
  );
}

/** A video with a mono track for each expression. */
function monoTracks(name, tracks, args = "") {
  const maps = tracks.map((_, index) => `-map ${index + 1}`).join(" ");
  const inputs = tracks.map((track) => waves([track]));
  return make(
    name,
    "-f lavfi -i color=s=64x64:d=3",
    ...inputs,
    `-map 0 ${maps} -c:v mpeg2video -c:a pcm_s24le`,
    args,
  );
}

const split = (stereo) => [0, 1].map((side) => new Samples(stereo.filter((_, index) => index % 2 === side)));

/** One second of the left and of the right channel. */
async function sidesOf(source, start = 1) {
  const reader = new PcmReader(AbortSignal.timeout(170_000));
  const range = { from: start * SAMPLE_RATE, to: (start + 1) * SAMPLE_RATE };
  return split(await reader.read(source, range).finally(() => reader.close()));
}

const round = (level) => Math.round(level * 100) / 100;
const levelsOf = async (source, start) => (await sidesOf(source, start)).map(({ level }) => round(level));
const pitchesOf = async (source) => (await sidesOf(source)).map(({ pitch }) => Math.round(pitch / 10) * 10);
const leftOut = ({ notes }) => notes.find(({ code }) => code === "several_audio_tracks")?.message;

/** The level of each second, as analysis hears it. */
async function monoLevels(source) {
  const levels = [];
  const blocks = monoBlocks(
    source,
    source.sound,
    { sampleRate: 4000, samples: 4000 },
    AbortSignal.timeout(170_000),
  );
  for await (const block of blocks) levels.push(round(new Samples(block).level / Math.SQRT2));
  return levels;
}

describe.concurrent("two channels", () => {
  test.for([
    ["on the left", "a.wav", [A, 0]],
    ["on the right, beside hiss", "a.flac", [HISS, A]],
    ["beside an offset", "a.wav", [A, 0.02]],
    ["in AAC", "a.m4a", [A, 0]],
  ])("a microphone %s is centred", async ([, name, channels]) => {
    expect(await levelsOf(await runtime.open(await make(name, waves(channels))))).toEqual([0.3, 0.3]);
  });

  test.for([
    ["two sounds", [A, B]],
    ["one that is panned", [A, tone(440, 0.03)]],
    ["sides that take turns", [during(0, 2.8, A), during(2.8, 3, A)]],
    ["a moment in opposite phase", [A, `if(between(t,1,1.5),-1,1)*${A}`]],
  ])("real stereo is untouched: %s", async ([, channels]) => {
    const path = await make("a.wav", waves(channels), "-c:a pcm_f32le");
    const stored = new Float32Array(Uint8Array.from(await ffmpeg("-i", [path], "-f f32le -")).buffer);
    const wanted = split(stored).map((side) => side.between(1, 2).values);
    const found = await sidesOf(await runtime.open(path));
    expect(
      found.map(({ values }, side) => values.findIndex((value, at) => value !== wanted[side][at])),
    ).toEqual([-1, -1]);
  });

  test("a channel that has sound only where nobody looked is still heard", async () => {
    const source = await runtime.open(
      await make("a.wav", waves([during(20, 200, A), during(10, 20, B)], LONG)),
    );
    expect(await levelsOf(source, 15)).toEqual([0.3, 0.3]);
    expect(await levelsOf(source, 100)).toEqual([0.3, 0.3]);
  });

  test.for(["a.wav", "a.m4a"])("sound in opposite phase does not cancel in mono (%s)", async (name) => {
    const source = await runtime.open(await make(name, waves([A, `-${A}`])));
    expect((await monoLevels(source)).slice(0, 3)).toEqual([0.3, 0.3, 0.3]);
    const { output_path } = await (await server()).render({
      segments: [{ source: source.path }],
      output: { width: 64, height: 64 },
    });
    const mono = await ffmpeg("-i", [output_path], "-af pan=mono|c0=0.5*c0+0.5*c1 -f f32le -");
    expect(new Samples(new Float32Array(Uint8Array.from(mono).buffer)).between(1, 2).level).toBeCloseTo(
      0.3,
      1,
    );
  });

  test.for([
    ["between the excerpts of a long track", 10, 20],
    ["too brief to be taken for a wiring fault", 1, 3],
  ])("analysis hears a part in opposite phase that is %s", async ([, start, end]) => {
    const source = await runtime.open(
      await make("a.wav", waves([A, `if(between(t,${start},${end}),-1,1)*${A}`], LONG)),
    );
    expect(new Set((await monoLevels(source)).slice(0, 199))).toEqual(new Set([0.3]));
  });

  test("nor does a part that is in phase, wherever it lies and wherever reading starts", async () => {
    const source = await runtime.open(
      await make("a.wav", waves([A, `if(between(t,10,20),1,-1)*${A}`], LONG)),
    );
    const levels = await monoLevels(source);
    expect([5, 15, 25, 198].map((second) => levels[second])).toEqual([0.3, 0.3, 0.3, 0.3]);
    for (const start of [15, 100]) {
      const [left, right] = await sidesOf(source, start);
      expect(new Samples(left.values.map((value, at) => value - right.values[at])).peak).toBeLessThan(0.001);
    }
  });
});

describe.concurrent("more channels", () => {
  test.for([
    [6, 3],
    [8, 3],
    [6, 0],
    [8, 6],
    [3, 2],
    [10, 9],
  ])("of %i with no layout, a voice on channel %i (from 0) is centred", async ([count, voice]) => {
    const channels = Array.from({ length: count }, (_, channel) => (channel === voice ? A : 0));
    expect(await levelsOf(await runtime.open(await unlabelled(channels)))).toEqual([0.3, 0.3]);
  });

  test("a voice on the fourth is heard beside others", async () => {
    const others = during(0, 0.9, B);
    const source = await runtime.open(await unlabelled([others, others, others, A, 0, 0]));
    expect(await levelsOf(source)).toEqual([0.15, 0.15]);
  });

  test("and where nobody looked", async () => {
    const others = during(20, 200, B);
    const source = await runtime.open(await unlabelled([others, others, 0, during(10, 20, A), 0, 0], LONG));
    expect(await levelsOf(source, 15)).toEqual([0.21, 0.21]);
  });

  test.for([
    ["5.1", [0, 0, 0, A, 0, 0]],
    ["2.1", [0, 0, A]],
  ])("and in a file that is labelled %s", async ([layout, channels]) => {
    const source = await runtime.open(await make("a.wav", waves(channels, { layout })));
    expect(await levelsOf(source)).toEqual([0.21, 0.21]);
  });

  test("surround keeps its sides and loses its bass channel, with a layout or without", async () => {
    const channels = [A, B, 0, BASS, 0, 0];
    for (const path of [await unlabelled(channels), await make("a.wav", waves(channels))]) {
      const source = await runtime.open(path);
      expect(await pitchesOf(source)).toEqual([440, 700]);
      expect(await levelsOf(source)).toEqual([0.3, 0.3]);
    }
  });
});

describe.concurrent("mono tracks", () => {
  test.for(["a.mxf", "a.mov"])("two in %s are left and right, and each keeps its number", async (name) => {
    const source = await runtime.open(await monoTracks(name, [A, B]));
    expect(await pitchesOf(source)).toEqual([440, 700]);
    expect(await levelsOf(source)).toEqual([0.3, 0.3]);
    expect(source.notes).toEqual([]);
    expect(chosenTrack(source)).toBe(2);

    const [left, right] = [0, 1].map((track) => withSoundTrack(source, track));
    expect([left.sound.stream, right.sound.stream]).toEqual([1, 2]);
    expect([await pitchesOf(left), await pitchesOf(right)]).toEqual([
      [440, 440],
      [700, 700],
    ]);
    expect(leftOut(left)).toMatch(/^Audio track 0 is used and track 1 is left out/);
    expect(leftOut(right)).toMatch(/^Audio track 1 is used and track 0 is left out/);
    expect(withSoundTrack(right, 2).notes).toEqual([]);
  });

  test("a render has both", async () => {
    const source = await monoTracks("a.mxf", [A, B]);
    const { output_path } = await (await server()).render({ segments: [{ source, start: 0.5 }] });
    expect(await pitchesOf(await runtime.open(output_path))).toEqual([440, 700]);
  });

  test("one that ends early does not end the other", async () => {
    const source = await runtime.open(await monoTracks("a.mov", [A, B], "-filter:a:0 atrim=end=0.5"));
    expect(await levelsOf(source)).toEqual([0, 0.3]);
  });

  test("of eight, the first pair with sound is used, and only others with sound are warned of", async () => {
    const source = await runtime.open(await monoTracks("a.mxf", [0, 0, A, 0, 0, B, 0, 0]));
    expect(await pitchesOf(source)).toEqual([440, 440]);
    expect(leftOut(source)).toMatch(
      /^Audio track 9 \(tracks 2 and 3 as stereo\) is used and track 5 is left out/,
    );
  });

  test.for([
    ["two languages", "a.mov", "-metadata:s:a:0 language=eng -metadata:s:a:1 language=fra"],
    ["two compressed tracks", "a.mp4", "-c:a aac"],
  ])("%s are alternatives", async ([, name, args]) => {
    const source = await runtime.open(await monoTracks(name, [A, B], args));
    expect(await pitchesOf(source)).toEqual([440, 440]);
    expect(leftOut(source)).toMatch(/track 1 is left out/);
  });

  test("a long track that may have sound is warned of", async () => {
    const path = await make(
      "a.mka",
      waves([A], LONG),
      waves([during(10, 20, B)], LONG),
      "-map 0 -map 1 -c:a pcm_s16le",
    );
    expect(leftOut(await runtime.open(path))).toMatch(/track 1 is left out/);
  });
});
