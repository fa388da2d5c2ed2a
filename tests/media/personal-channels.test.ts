import { expect, test } from "vitest";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { ana, ben, multitrack, say } from "../support/studio.ts";

const runtime = testRuntime();
const mixOf = async (path) => (await runtime.open(await path)).sound.mix;

const IN_TURN = [say(0, 0.3, ana, 0.4, 3.1), say(1, 3.3, ben, 0.45, 4.3)];
const AT_ONCE = [say(0, 0.3, ana, 0.4, 7), say(1, 0.3, ben, 6, 12.6)];
const room = { start: 0, end: 7.5, sampleRate: 16_000, reverb: -15 };
/** Each channel hears the other's speaker `down` dB lower and `late` ms later. */
const pair = (down, late) => [
  { ...room, hears: [0, -down], late: [0, late] },
  { ...room, hears: [-down, 0], late: [late, 0] },
];

test.for([
  ["two microphones a metre apart", "personal", pair(11, 3), IN_TURN],
  ["a remote guest", "personal", pair(100, 0), IN_TURN],
  [
    "four inputs, of which two are used",
    "personal",
    [...pair(15, 3), ...pair(0, 0).map((it) => ({ ...it, hears: [-99, -99], noise: 70 }))],
    IN_TURN,
  ],
  ["a stereo microphone between two people", "layout", pair(11, 0.4), IN_TURN],
  ["a speech and its interpreter", "layout", pair(100, 0), AT_ONCE],
  [
    "a microphone and its quieter copy",
    "layout",
    [0, -15].map((gain) => ({ ...room, hears: [gain, gain] })),
    IN_TURN,
  ],
])("%s: the mix is %s", async ([name, kind, microphones, said]) => {
  expect(await mixOf(multitrack(`${name}.wav`, microphones, said))).toMatchObject({ kind });
});

test("notes that take turns on each side stay stereo", async () => {
  const note = "0.3*exp(-12*mod(t,0.3))*sin(2*PI*t*(220+55*mod(floor(t/0.3),5)))";
  const sides = `aevalsrc='${note}*lt(t,3)|${note}*gte(t,3)':d=6:s=16000`;
  expect(await mixOf(make("notes.wav", `-f lavfi -i ${sides}`))).toEqual({ kind: "layout" });
});

test("a guest who says nothing in the excerpts of a long file is found", async () => {
  const microphones = pair(15, 3).map((device) => ({ ...device, end: 10 }));
  const short = await multitrack("short.wav", microphones, [IN_TURN[0], say(1, 6, ben, 0.45, 4.3)]);
  const long = make("long.wav", "-i", [short], "-af apad=whole_dur=190");
  expect(await mixOf(long)).toMatchObject({ kind: "personal" });
});
