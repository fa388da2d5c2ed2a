import { join } from "node:path";
import { excerpt, record, voiceIn } from "../../bench/conversation.ts";
import { scratchFolder } from "./folders.ts";
import { H264, make, numberedSource } from "./media.ts";
import { spokenFixture } from "./speech.ts";

const [ana, numbers, ben] = await Promise.all(
  ["speech", "speech-numbers", "speech-hesitant"].map((name) => voiceIn(spokenFixture(name).file)),
);

export { ana, ben };

export const say = (speaker, start, voice, from, to) => ({
  speaker,
  start,
  samples: excerpt(voice, from, to),
});

/** Ana and Ben take turns. He says "um" under her at 4.9 s, and they talk at once from 17 to 19.9 s. */
const TALK = [
  say(0, 1, ana, 0.4, 3.1),
  say(0, 4, ana, 4.3, 7.05),
  say(1, 4.9, ben, 4.95, 5.5),
  say(1, 7.5, ben, 0.45, 4.3),
  say(0, 12, ana, 8.6, 12),
  say(1, 16, ben, 6, 9.9),
  say(0, 17, numbers, 0.4, 5),
  say(1, 22.5, ben, 20.9, 25.8),
  say(0, 28, numbers, 6.6, 9),
  say(1, 31, ben, 27.1, 30.5),
];

const folder = scratchFolder();

export function recorder(name, device, said = TALK) {
  return record(join(folder, name), said, device);
}

/** One file, with what each of some microphones hears on a channel of its own. */
export async function multitrack(name, microphones, said = TALK) {
  const parts = await Promise.all(
    microphones.map((device, channel) => recorder(`${name}-${channel}.wav`, device, said)),
  );
  return make(
    name,
    parts.flatMap((part) => ["-i", part]),
    `-filter_complex amerge=${parts.length}`,
  );
}

/** Its frames are numbered from `first`. It stands far from both speakers. */
export function camera(
  name,
  { first = 0, fps = "30", size = "256x144", encode = "", ...device },
  said = TALK,
) {
  const picture = [
    "-f",
    "lavfi",
    "-i",
    numberedSource({ seconds: device.end - device.start, first, fps, size }),
  ];
  const far = { hears: [-6, -6], reverb: 0, noise: 20 };
  return recorder(
    name,
    { ...far, picture, encode: `${H264} -g 30 ${encode}`.trim().split(" "), ...device },
    said,
  );
}
