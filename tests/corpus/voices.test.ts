import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  joined,
  largestGap,
  readSamples,
  rmsLevel,
  siSdr,
  writeSamples,
} from "../../bench/voice-measures.ts";
import { mean } from "../../src/core/numbers.ts";
import { NOISE_MODEL } from "../../src/models/noise/index.ts";
import { Cache } from "../../src/runtime/cache.ts";
import { connect } from "../support/client.ts";
import { CORPUS, scratchFolder } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { exported } from "../support/project.ts";
import { folderWith } from "./supplied-model.ts";

const RATE = 48_000;
const REDUCE = { op: "reduce_noise" };
const models = folderWith(NOISE_MODEL);

describe.skipIf(!models)("reduce_noise on real recordings", async () => {
  if (!models) return;
  const recordings = join(CORPUS, "../recordings");
  const read = (kind) => {
    const names = readdirSync(join(recordings, "noisy")).filter((name) => name.startsWith(kind));
    return Promise.all(names.sort().map((name) => readSamples(join(recordings, "noisy", name))));
  };
  const [clean, noisy] = [await read("clean"), await read("noisy")];
  const saved = (samples) => writeSamples(join(scratchFolder(), "sound.wav"), samples);
  const source = await saved(joined(noisy));
  const start = () => connect({ env: { REELWRIGHT_MODELS: models } });
  const server = await start();
  const soundOf = async (plan, client = server) =>
    readSamples((await exported(client, { plan, output_path: "out.wav", quality: "high" })).output_path);
  const cleaned = (path, fields = {}, client = server) =>
    soundOf({ segments: [{ source: path, ...fields, operations: [REDUCE] }] }, client);
  const secondsIn = (samples, start, end) => samples.subarray(start * RATE, end * RATE);

  test("sentences gain 9 dB of SI-SDR, though the noise changes with each", async () => {
    const after = await cleaned(source);
    const gains = clean.map((truth, index) => {
      const from = joined(clean.slice(0, index)).length;
      return siSdr(after.subarray(from, from + truth.length), truth) - siSdr(noisy[index], truth);
    });
    expect(mean(gains)).toBeGreaterThan(9);
  });

  test("clean speech keeps its sound and its level", async () => {
    const speech = joined(clean.slice(0, 4));
    const after = (await cleaned(await saved(speech))).subarray(0, speech.length);
    expect(siSdr(after, speech)).toBeGreaterThan(28);
    expect(Math.abs(rmsLevel(after) - rmsLevel(speech))).toBeLessThan(0.3);
  });

  test("people who talk at once, far from the microphone, are not taken for noise", async () => {
    const meeting = await make(
      "meeting.wav",
      "-i",
      [join(recordings, "meetings/tst00.flac")],
      "-t 12 -af highpass=300",
    );
    expect(rmsLevel(await cleaned(meeting)) - rmsLevel(await readSamples(meeting))).toBeGreaterThan(-3);
  });

  test("a part costs only its own chunks, and has the samples that the whole has", async () => {
    const fresh = await start();
    const part = await cleaned(source, { start: 22, end: 27 }, fresh);
    expect(largestGap(secondsIn(part, 0.1, 4.9), secondsIn(await cleaned(source), 22.1, 26.9))).toBe(0);
    const { bytes } = new Cache(join(fresh.home, "cache"), Infinity).usage();
    expect(bytes).toBeGreaterThan(2 * 12 * RATE * 2);
    expect(bytes).toBeLessThan(3 * 12 * RATE * 2);
  });

  test("its place among the operations does not matter", async () => {
    const others = [
      { op: "volume_adjust", volume: 0.5 },
      { op: "speed_change", speed: 1.5 },
    ];
    const segment = { source, start: 3, end: 9 };
    const first = await soundOf({ segments: [{ ...segment, operations: [REDUCE, ...others] }] });
    expect(
      largestGap(
        await soundOf({ segments: [{ ...segment, operations: others }], post_operations: [REDUCE] }),
        first,
      ),
    ).toBe(0);
    expect(siSdr(await soundOf({ segments: [{ ...segment, operations: others }] }), first)).toBeLessThan(15);
  });

  test("music, and whatever lies outside its window, stay as they are", async () => {
    const music = await make("music.wav", "-f lavfi -i anoisesrc=d=6:a=0.05:r=48000");
    const plan = { segments: [{ source, end: 6 }], post_operations: [{ ...REDUCE, window: { start: 3 } }] };
    const alone = await soundOf(plan);
    expect(largestGap(secondsIn(alone, 0.1, 2.9), secondsIn(joined(noisy), 0.1, 2.9))).toBeLessThan(1e-6);
    expect(largestGap(secondsIn(alone, 3.1, 5.9), secondsIn(await cleaned(source), 3.1, 5.9))).toBe(0);
    const scored = await soundOf({ ...plan, overlays: [{ source: music, role: "music", at: 0 }] });
    const added = scored.map((sample, at) => sample - alone[at]);
    expect(
      largestGap(secondsIn(added, 0.1, 5.9), secondsIn(await readSamples(music), 0.1, 5.9)),
    ).toBeLessThan(1e-6);
  });

  test("a voice keeps its side and its highs", async () => {
    const speech = join(CORPUS, "speech/presenter-offcentre-720p.ts");
    const right = await make("right.wav", "-i", [speech], "-t 5 -ar 48000 -af pan=stereo|c0=0.25*c0|c1=c0");
    const { output_path } = await exported(server, {
      plan: { segments: [{ source: right, operations: [REDUCE] }] },
      output_path: "stereo.wav",
      quality: "high",
    });
    const levelAfter = async (path, filters) =>
      rmsLevel(await readSamples(await make("part.wav", "-i", [path], `-af ${filters} -c:a pcm_f32le`)));
    for (const filters of ["pan=mono|c0=c0", "pan=mono|c0=c1", "pan=mono|c0=c1,highpass=9000,highpass=9000"])
      expect(
        Math.abs((await levelAfter(output_path, filters)) - (await levelAfter(right, filters))),
      ).toBeLessThan(1);
  });
});
