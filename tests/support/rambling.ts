import { H264, make } from "./media.ts";
import { spokenFixture } from "./speech.ts";

const [take, other] = [spokenFixture("speech-rambling"), spokenFixture("speech")];

/** What the rambling take should come to. Its last sentence is said once by each of two people. */
export const INTENDED = `Welcome back to the kitchen. Today I want to show you how to bake bread.
  It tastes very, very good. The first thing you need is good flour. We should warm the water a little.
  Then leave the bowl for about two hours. I always use a heavy pot. The small loaf takes thirty minutes.
  The large loaf takes fifty minutes. The smell is the best part.
  Every good film begins with a simple story. Every good film begins with a simple story.`;

export const ROUGH_CUT = [
  { op: "remove_retakes" },
  { op: "remove_fillers", words: ["you know"] },
  { op: "silence_removal", min_silence_duration: 0.3 },
];

/** A video of retakes, stutters and fillers over a room's noise, and its true words. */
export async function ramblingTake() {
  const echo = other.words.slice(0, 8);
  const later = take.words.at(-1).end + 0.5;
  const sound =
    `[1]atrim=0:${later}[take];[2]atrim=0:${echo.at(-1).end + 0.6}[echo];[take][echo]concat=v=0:a=1[talk];` +
    "anoisesrc=c=pink:a=0.004:seed=1[room];[talk][room]amix=duration=first:normalize=0";
  const inputs = ["-f lavfi -i color=s=160x90:r=30 -i", [take.file], "-i", [other.file]];
  return {
    file: await make("rambling.mp4", ...inputs, `-lavfi ${sound} -shortest ${H264}`),
    words: [
      ...take.words,
      ...echo.map(({ text, start, end }) => ({ text, start: start + later, end: end + later })),
    ],
  };
}
