import { expect, it } from "vitest";
import { keptWords, removedWords } from "../../../src/analysis/voice/word-cuts.ts";
import { unwatched } from "../../../src/core/task.ts";
import { numberedClip } from "../../support/media.ts";
import { soundIn, stripOf } from "../../support/strips.ts";
import { edited, runtime, shareLeft } from "./tightening.ts";

const words = [
  { text: " One.", start: 0.2, end: 0.8 },
  { text: " Um,", start: 2.4, end: 2.8 },
  { text: " two.", start: 4.2, end: 4.8 },
];
/** Each lies 35 dB below the voice, where a cut would fall if it went by the words alone. */
const breaths = [
  { start: 0.8, end: 1.1 },
  { start: 1.75, end: 2.05 },
  { start: 3.15, end: 3.45 },
  { start: 3.85, end: 4.15 },
];
const during = (spans) => `(${spans.map(({ start, end }) => `between(t,${start},${end})`).join("+")})`;
const file = await numberedClip({
  seconds: 5,
  channels: 1,
  sound: `0.3*sin(2*PI*150*t)*${during(words)}+(random(0)-0.5)*(0.002+0.02*${during(breaths)})`,
});
const whole = await stripOf(file);

it.each([
  { op: "silence_removal", min_silence_duration: 0.2, padding: 0 },
  { op: "silence_removal", min_silence_duration: 0.2 },
  { op: "remove_fillers" },
])("%j keeps or drops each breath whole, and leaves room tone", async (operation) => {
  const strip = await edited(whole, { language: "en", words }, operation);
  expect(strip.frames).toBeLessThan(whole.frames - 30);
  expect(breaths.filter((breath) => Math.abs(shareLeft(strip, breath) - 0.5) < 0.49)).toEqual([]);
  const [sound, room] = [await soundIn(strip), (await soundIn(whole)).between(1.2, 1.7).level];
  for (let time = 0; time < sound.seconds - 0.01; time += 0.005)
    expect(sound.between(time, time + 0.01).level).toBeGreaterThan(room / 2);
});

it.each(Object.entries({ keptWords, removedWords }))("%s cuts through no breath", async (_, cut) => {
  for (const index of words.keys()) {
    const { from, to } = await cut(runtime, await runtime.open(file), words, index, index, unwatched());
    const isCut = ({ start, end }) => [from / 30, to / 30].some((time) => time > start && time < end);
    expect(breaths.filter(isCut)).toEqual([]);
  }
});
