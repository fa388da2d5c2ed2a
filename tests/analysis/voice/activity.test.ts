import { expect, it } from "vitest";
import { findVoiceActivity, hasVoice } from "../../../src/analysis/voice/activity.ts";
import { unwatched } from "../../../src/core/task.ts";
import { make } from "../../support/media.ts";
import { testRuntime } from "../../support/runtime.ts";
import { spokenFixture } from "../../support/speech.ts";

const runtime = testRuntime();
const { file, words } = spokenFixture("speech");
const activityIn = async (path) => findVoiceActivity(runtime, await runtime.open(path), unwatched());
const unheard = (activity, shift = 0) =>
  words.filter(({ start, end }) => !hasVoice(activity, start + shift, end + shift));

it("hears each word but not the pauses", async () => {
  const source = await runtime.open(file);
  const activity = await findVoiceActivity(runtime, source, unwatched());
  expect(unheard(activity)).toEqual([]);
  const last = words.findIndex(({ text }) => text === " away.");
  expect(hasVoice(activity, words[last].end + 0.1, words[last + 1].start - 0.1)).toBe(false);
});

it("hears a voice that is 36 dB below the one beside it", async () => {
  const path = await make(
    "quiet.wav",
    "-i",
    [file],
    "-af volume=-36dB:enable='between(t,3.6,7.6)',adelay=7s",
  );
  const activity = await activityIn(path);
  expect(unheard(activity, 7)).toEqual([]);
  expect(hasVoice(activity, 0, 7)).toBe(false);
});

it.each([
  ["silence", "anullsrc=d=12"],
  ["a few samples", "anoisesrc=d=0.05:seed=1"],
  ["gusts of noise", "anoisesrc=c=pink:d=12:seed=1,tremolo=f=3:d=1"],
  ["a short tone", "sine=440:d=1"],
  ["beeps", "aevalsrc='0.4*sin(2*PI*300*t)*(between(t,1.5,2)+between(t,2.8,3.2))':d=8"],
  ["a melody", "aevalsrc='0.2*sin(2*PI*220*pow(2,mod(floor(t*3)*5,12)/12)*t)*exp(-4*mod(t*3,1))':d=12"],
])("hears no voice in %s", async (_, sound) => {
  expect((await activityIn(await make("sound.wav", "-f lavfi -i", [sound]))).voiced).toEqual([]);
});
