import { expect, test } from "vitest";
import { findBeats } from "../../src/analysis/beats/index.ts";
import { unwatched } from "../../src/core/task.ts";
import { countFrom, make, numberedClip } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

const runtime = testRuntime();

async function beatsOf(graph, name = "sound.wav") {
  return findBeats(runtime, await runtime.open(await make(name, "-f lavfi -i", [graph])), unwatched());
}

/** Twelve clicks, the first of each four louder and higher, then a second and a half without any. */
function clicks(bpm, first, background = "0") {
  const period = 60 / bpm;
  const since = `mod(t-${first},${period})`;
  const accent = `lt(mod(t-${first},${4 * period}),${period})`;
  const click = `(0.4+0.4*${accent})*sin(2*PI*(1000+500*${accent})*${since})*exp(-150*${since})`;
  const end = first + 11.9 * period;
  return `aevalsrc='${click}*between(t,${first},${end})+${background}':s=16000:d=${end + 1.5}`;
}

function expectOnClicks({ tempo, beats }, bpm, first) {
  expect(beats).toHaveLength(12);
  const errors = countFrom(first, 12, 60 / bpm).map((time, index) => Math.abs(time - beats[index]));
  expect(Math.max(...errors)).toBeLessThanOrEqual(0.01);
  expect(Math.abs(tempo - bpm)).toBeLessThan(0.5);
}

test.each([
  [60, 0],
  [73, 0.31],
  [97, 2.204],
  [120, 0],
  [143, 0.052],
  [171, 1],
  [180, 0],
])("every click at %d bpm from %d s is a beat, to 10 ms", async (bpm, first) => {
  expectOnClicks(await beatsOf(clicks(bpm, first)), bpm, first);
});

test("clicks are found over a chord and noise, in a lossy file", async () => {
  const background = "0.1*sin(2*PI*110*t)+0.1*sin(2*PI*165*t)+0.01*(random(0)-0.5)";
  expectOnClicks(await beatsOf(clicks(128, 0.2, background), "sound.m4a"), 128, 0.2);
});

test.each([
  ["silence", "anullsrc=d=6", "sound.wav"],
  ["a tone", "sine=f=440:d=6", "sound.m4a"],
  ["a hum", "sine=f=51:d=6", "sound.wav"],
  ["noise", "anoisesrc=d=6:c=pink:seed=1", "sound.wav"],
  ["a moment of sound", "sine=d=0.02", "sound.wav"],
])("%s has no beats", async (_, graph, name) => {
  expect(await beatsOf(graph, name)).toEqual({ tempo: 0, beats: [] });
});

test("a video without sound has no beats", async () => {
  const source = await runtime.open(await numberedClip({ seconds: 0.2, sound: null }));
  expect((await findBeats(runtime, source, unwatched())).beats).toEqual([]);
});
