import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { keptWords, removedWords } from "../../src/analysis/voice/word-cuts.ts";
import { quantile } from "../../src/core/numbers.ts";
import { unwatched } from "../../src/core/task.ts";
import { editedWithCuts, runtime, transcriptIn } from "../operations/speech/tightening.ts";
import { CORPUS } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { soundOf } from "../support/sound.ts";
import { soundIn, stripOf } from "../support/strips.ts";

const decibelsAt = (sound, time) => 20 * Math.log10(sound.between(time - 0.01, time + 0.01).level + 1e-9);
const levelsIn = (sound) =>
  Array.from({ length: Math.floor(sound.seconds * 50) }, (_, step) => decibelsAt(sound, step / 50 + 0.01));

/** A cut is heard if it lies 10 dB above the room, and within 45 dB of the voice. */
function isHeard(sound, time) {
  const around = levelsIn(sound.between(Math.max(time - 3, 0), time + 3));
  return decibelsAt(sound, time) > Math.max(quantile(around, 0.05) + 10, quantile(around, 0.95) - 45);
}

test.skipIf(!CORPUS)("cuts in real pauses go through no word or breath, and leave room tone", async () => {
  const readers = join(CORPUS, "../recordings/read");
  const files = [
    join(CORPUS, "speech/sonnet-librivox.mp3"),
    ...readdirSync(readers).flatMap((name) => (/-000[01]/.test(name) ? join(readers, name) : [])),
  ];
  const edges = [];
  for (const file of files) {
    const whole = await stripOf(file);
    const [source, transcript] = [await runtime.open(file), await transcriptIn(whole)];
    const { words } = transcript;
    const quietest = Math.min(...levelsIn(await soundIn(whole)));
    const times = [];
    for (const padding of [0, 0.15]) {
      const operation = { op: "silence_removal", min_silence_duration: 0.2, padding };
      const { strip, cuts } = await editedWithCuts(whole, transcript, operation);
      times.push(...cuts.flatMap(({ start, end }) => [start, end]));
      expect(Math.min(...levelsIn(await soundIn(strip)))).toBeGreaterThan(quietest - 6);
    }
    // Fillers, retakes, `words` and `remove` are all cut by these two.
    for (const [index, { start }] of words.entries()) {
      for (const cut of start - words[index - 1]?.end >= 0.3 ? [keptWords, removedWords] : []) {
        const around = (word) => cut(runtime, source, words, word, word, unwatched());
        times.push((await around(index)).from / 30, (await around(index - 1)).to / 30);
      }
    }
    const sound = await soundOf(
      await make("voice.wav", "-i", [file], "-af highpass=100 -ac 1 -c:a pcm_f32le"),
    );
    const inner = times.filter((time) => time > 0.1 && time < sound.seconds - 0.1);
    edges.push(...inner.map((time) => ({ file, time, isHeard: isHeard(sound, time) })));
  }
  expect(edges.length).toBeGreaterThan(200);
  expect(edges.filter((edge) => edge.isHeard).length / edges.length).toBeLessThanOrEqual(0.02);
});
