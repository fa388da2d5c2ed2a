import { join } from "node:path";
import { expect, test } from "vitest";
import {
  conversation,
  largestGap,
  partsOf,
  readSamples,
  rmsLevel,
  writeSamples,
} from "../../../bench/voice-measures.ts";
import { connect } from "../../support/client.ts";
import { scratchFolder } from "../../support/folders.ts";
import { make } from "../../support/media.ts";
import { exported } from "../../support/project.ts";
import { spokenFixture } from "../../support/speech.ts";

const RATE = 48_000;
const LEVEL = { op: "level_voices" };

const { file, words } = spokenFixture("speech");
const speech = await readSamples(file);
const turns = [0, 12].map((first) =>
  speech.subarray(Math.round(words[first].start * RATE), Math.round(words[first + 11].end * RATE)),
);
const talk = conversation([turns, turns], 13, 0.8);
const source = await writeSamples(join(scratchFolder(), "talk.wav"), talk.samples);
const [host, guest] = [0, 1].map((speaker) => talk.parts.find((part) => part.speaker === speaker));
const timesOf = ({ from, to }) => ({ start: from / RATE, end: to / RATE });
const levelOf = (samples, speaker) => rmsLevel(partsOf(samples, talk, speaker));
const hostLevel = levelOf(talk.samples, 0);

const server = await connect();

async function soundOf(plan) {
  return readSamples((await exported(server, { plan, output_path: "out.wav", quality: "high" })).output_path);
}

test.each([
  ["a clip", { segments: [{ source, operations: [LEVEL] }] }],
  ["the programme", { segments: [{ source }], post_operations: [LEVEL] }],
])("on %s, a quiet guest comes up to the host, and the pauses stay as they were", async (_, plan) => {
  const after = await soundOf(plan);
  expect(hostLevel - levelOf(talk.samples, 1)).toBeGreaterThan(12.5);
  expect(Math.abs(levelOf(after, 0) - hostLevel)).toBeLessThan(1);
  expect(Math.abs(levelOf(after, 1) - levelOf(after, 0))).toBeLessThan(1);
  for (const { from, to } of talk.parts.filter(({ speaker }) => speaker === undefined)) {
    const [heard, before] = [after, talk.samples].map((all) =>
      rmsLevel(all.subarray(from + 0.15 * RATE, to - 0.15 * RATE)),
    );
    expect(heard).toBeCloseTo(before, 1);
  }
});

test("a clip of the guest alone comes up to the host in its file, and keeps its own volume", async () => {
  const operations = [{ op: "volume_adjust", volume: 0.5 }, LEVEL];
  const after = await soundOf({ segments: [{ source, ...timesOf(guest), operations }] });
  expect(Math.abs(rmsLevel(after) - (hostLevel - 6))).toBeLessThan(1.5);
});

test("on the programme it levels across files, and leaves music alone", async () => {
  const quiet = await writeSamples(
    join(scratchFolder(), "guest.wav"),
    talk.samples.slice(guest.from, guest.to),
  );
  const segments = [{ source, ...timesOf(host) }, { source: quiet }];
  const music = await make("music.wav", "-f lavfi -i sine=220:d=20:r=48000");
  const alone = await soundOf({ segments, post_operations: [LEVEL] });
  expect(Math.abs(rmsLevel(alone.subarray(host.to)) - hostLevel)).toBeLessThan(1.5);
  const overlays = [{ source: music, role: "music", at: 0, duration: alone.length / RATE }];
  const scored = await soundOf({ segments, overlays, post_operations: [LEVEL] });
  const added = scored.map((sample, at) => sample - alone[at]).subarray(host.to);
  expect(rmsLevel(added)).toBeCloseTo(rmsLevel(await readSamples(music)), 1);
});

test("outside its window, and without a voice, nothing changes", async () => {
  const window = { stop: timesOf(guest).start - 0.2 };
  const after = await soundOf({ segments: [{ source }], post_operations: [{ ...LEVEL, window }] });
  expect(levelOf(after, 1)).toBeCloseTo(levelOf(talk.samples, 1), 2);
  const tone = await make("tone.wav", "-f lavfi -i sine=440:d=2:r=48000 -af volume=0.2:enable=gt(t\\,1)");
  const plan = { segments: [{ source: tone }] };
  expect(largestGap(await soundOf({ ...plan, post_operations: [LEVEL] }), await soundOf(plan))).toBe(0);
});
