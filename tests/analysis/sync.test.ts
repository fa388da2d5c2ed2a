import { describe, expect, it } from "vitest";
import { converse, excerpt } from "../../bench/conversation.ts";
import { linesThrough } from "../../src/analysis/sync/lines.ts";
import { unwatched } from "../../src/core/task.ts";
import { monoBlocks } from "../../src/media/pcm.ts";
import { createContext } from "../../src/project/context.ts";
import { syncMedia } from "../../src/tools/sync-media.ts";
import { countFrom, H264, make } from "../support/media.ts";
import { projectWith } from "../support/project.ts";
import { ana, ben, camera, recorder, say } from "../support/studio.ts";

const { session } = await projectWith();
const sync = (...sources) => syncMedia({ sources }, { session });
const refusal = (...sources) => sync(...sources).catch(({ problem }) => problem);
const near = (offset) => expect.closeTo(offset, 2);

const [room, far] = await Promise.all([
  recorder("room.wav", { start: 0, end: 35, hears: [0, 0], reverb: -10 }),
  camera("far.mov", { start: 3.2171, end: 33, reverb: 8, noise: 3, sampleRate: 32_000 }),
]);
const silent = (name, timecode) =>
  make(name, `-f lavfi -i color=s=64x36:r=25:d=5 -timecode ${timecode} -metadata title=${name} ${H264}`);

describe("lining up", () => {
  it("works through echo and noise, in any order, and on a few seconds of overlap", async () => {
    const late = await recorder("late.mp3", {
      start: 28.5,
      end: 50,
      hears: [0, 0],
      noise: 15,
      sampleRate: 22_050,
    });
    const { members } = await sync(far, late, room);
    expect(members).toMatchObject([3.2171, 28.5, 0].map((offset) => ({ offset: near(offset), by: "sound" })));
  });

  it("splits a file that was paused", async () => {
    const paused = await camera("paused.mov", { start: 1, end: 35, pause: [15.7, 21.9] });
    const { members, warnings } = await sync(room, paused);
    const [, before, after] = members;
    expect(before.offset).toEqual(near(1));
    expect(before.duration).toBeLessThan(14.7);
    expect(after.offset - after.source_start).toEqual(near(7.2));
    expect(after.offset).toBeGreaterThan(21.9);
    expect(warnings).toMatchObject([{ code: "camera_not_running" }]);
  });

  it("names a file that shares no sound, wherever it is listed", async () => {
    const said = [say(0, 1, ben, 10.9, 18.2), say(0, 9, ben, 31, 44)];
    const other = await recorder("other.wav", { start: 0, end: 40, hears: [0] }, said);
    expect(await refusal(other, room, far)).toMatchObject({ code: "no_shared_sound", value: [other] });
    expect(await refusal(room, other)).toMatchObject({ code: "no_shared_sound", value: [room, other] });
    const quiet = await make("quiet.wav", "-f lavfi -i anullsrc=d=5");
    expect(await refusal(room, far, quiet)).toMatchObject({ value: [quiet] });
  });

  it("refuses a sound that fits in several places", async () => {
    const loop = countFrom(0, 4, 8).map((start) => say(0, start, ana, 0, 8));
    const long = await recorder("loop.wav", { start: 0, end: 32, hears: [0] }, loop);
    const short = await recorder("once.wav", { start: 8, end: 16, hears: [0] }, loop);
    expect((await refusal(long, short)).message).toContain("several places");
  });

  it("goes by timecode where there is no sound, but not by one that was never set", async () => {
    const wave = await make(
      "field.wav",
      `-f lavfi -i sine=d=9:r=48000 -write_bext 1 -metadata time_reference=${36_001.5 * 48_000}`,
    );
    const [a, b] = await Promise.all([silent("a.mov", "10:00:02:00"), silent("b.mov", "10:00:04:10")]);
    expect((await sync(a, b, wave)).members).toMatchObject(
      [0.5, 2.9, 0].map((offset) => ({ offset, by: "timecode" })),
    );
    const unset = await Promise.all([silent("c.mov", "00:00:00:00"), silent("d.mov", "00:00:00:00")]);
    expect(await refusal(...unset)).toMatchObject({ code: "no_shared_sound" });
    expect(await refusal(a, await silent("e.mov", "11:30:00:00"))).toMatchObject({ code: "no_shared_sound" });
  });

  it("takes an offset as it is given", async () => {
    const mute = { path: await make("mute.mov", `-f lavfi -i color=s=64x36:d=2 ${H264}`), offset: 7 };
    const offsets = async (...sources) => (await sync(...sources)).members.map(({ offset }) => offset);
    expect(await offsets(mute, far, room)).toEqual([7, near(3.2171), 0]);
    expect(await offsets(room, { path: far, offset: 1 })).toEqual([0, 1]);
    expect(await offsets({ path: far, offset: 5 }, room)).toEqual([5, near(1.7829)]);
    expect(await offsets(room, { path: far, offset: -2 })).toEqual([2, 0]);
  });

  it("refuses a file twice, a group, and a name that could be a path", async () => {
    const { group } = await sync(room, far);
    expect(group).toBe((await sync(room, far)).group);
    expect((await refusal(room, room)).message).toContain("same recording");
    expect((await refusal(group, far)).message).toContain("is a group");
    await expect(syncMedia({ sources: [room, far], name: "../a" }, { session })).rejects.toThrow(
      "cannot name a group",
    );
  });

  it("does not take a change of speaker for drift", () => {
    const delays = countFrom(0, 30, 4).map((time) => ({
      time,
      lag: 2 + (time < 50 ? 0.004 : -0.004),
      strength: 20,
    }));
    expect(linesThrough(delays)).toMatchObject([{ offset: expect.closeTo(2, 6), drift: 0 }]);
  });
});

describe("a group's sound", () => {
  it("has a drifting recorder on the group's clock", async () => {
    const said = converse(
      [[excerpt(ben, 0.4, 10), excerpt(ben, 10.9, 18.2), excerpt(ben, 20.9, 30.5), excerpt(ben, 31, 44)]],
      40,
      1,
    );
    const steady = await recorder("steady.wav", { start: 0, end: 44, hears: [0], noise: 10 }, said);
    const fast = await recorder(
      "fast.wav",
      { start: 1, end: 44, hears: [0], noise: 70, reverb: -90, ppm: 1000 },
      said,
    );
    const { group, members } = await sync(steady, fast);
    expect(members[1]).toMatchObject({ drift_ppm: expect.closeTo(1000, -1), heard_seconds: 43 });
    const source = await createContext(session, unwatched()).media.open(group);
    const { signal } = unwatched();
    const { value: heard } = await monoBlocks(
      source,
      source.sound,
      { sampleRate: 16_000, samples: 1e6 },
      signal,
    ).next();
    const { start, samples } = said.findLast((utterance) => utterance.start < 38);
    const score = (lag) =>
      samples
        .subarray(0, 48_000)
        .reduce((total, value, at) => total + value * heard[Math.round(start * 16_000) + at + lag], 0);
    const lags = countFrom(-600, 1200);
    const scores = lags.map(score);
    expect(Math.abs(lags[scores.indexOf(Math.max(...scores))])).toBeLessThan(16);
  });

  it("leaves out a mix of the microphones that it has, and keeps down that of somebody who says nothing", async () => {
    const lapel = async (speaker, hears) => ({
      speaker,
      path: await recorder(`${speaker}.wav`, { start: 0, end: 35, hears }),
    });
    const own = await Promise.all([lapel("Ana", [0, -14]), lapel("Ben", [-14, 0]), lapel("Cy", [-14, -14])]);
    const { group, members } = await sync(room, ...own);
    expect(members.map((member) => member.heard_seconds)).toEqual([0, 35, 35, 35]);
    const stored = session.project.groups.get(group);
    expect(new Set(stored.turns.map(({ speaker }) => speaker))).toEqual(new Set(["Ana", "Ben"]));
    for (const { microphone } of stored.members.slice(1)) expect(microphone.gain).toBeLessThan(1.5);
  });

  it("is one shared recorder, while the cameras' own sound says who speaks", async () => {
    const hers = await camera("hers.mov", { start: 0, end: 35, hears: [-3, -11], reverb: -6 });
    const his = await camera("his.mov", { start: 0, end: 35, hears: [-11, -3], reverb: -6 });
    const { group, members, warnings } = await sync(
      { path: hers, speaker: "Ana" },
      { path: his, speaker: "Ben" },
      room,
    );
    expect(members.map((member) => member.heard_seconds)).toEqual([0, 0, 35]);
    expect(warnings).toEqual([]);
    const { turns } = session.project.groups.get(group);
    const speakersAt = (time) =>
      turns.filter(({ start, end }) => start < time && time < end).map(({ speaker }) => speaker);
    expect([2, 9, 13, 24].map(speakersAt)).toEqual([["Ana"], ["Ben"], ["Ana"], ["Ben"]]);
  });
});
