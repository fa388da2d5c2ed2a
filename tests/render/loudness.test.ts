import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { localInput } from "../../src/media/inputs.ts";
import { runFfmpeg } from "../../src/media/run.ts";
import { AAC } from "../../src/render/codecs/shared.ts";
import { levelsOf } from "../../src/render/sound/meter.ts";
import { renderSoundtrack } from "../../src/render/sound/soundtrack.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { stripOf } from "../support/strips.ts";

vi.mock("../../src/media/run.ts", { spy: true });

const speech = await stripOf(await make("speech.wav", "-i", [join(ROOT, "fixtures/speech.opus")], "-t 6"));

async function normalised(strip, loudness) {
  const sound = vi.fn(strip.sound);
  const folder = scratchFolder();
  const path = join(folder, "sound.mp4");
  const file = { path, encoding: [...AAC, "-f", "mp4"], demuxer: "mov" };
  runFfmpeg.mockClear();
  const report = await renderSoundtrack({ strip: { ...strip, sound }, folder, file, loudness }, unwatched());
  const secondsMixed = sound.mock.calls.reduce((total, [, { from, to }]) => total + (to - from) / 48_000, 0);
  return { report, path, secondsMixed, encodes: runFfmpeg.mock.calls.length };
}

it.each([
  [-23, 1],
  [-14, 1],
  [-10, 2],
])("reaches %s LUFS with one mix and at most %s encodes", async (target, most) => {
  const { report, path, secondsMixed, encodes } = await normalised(speech, target);
  const { loudness, peak } = await levelsOf(localInput(path, "mov"), AbortSignal.timeout(60_000));
  expect(Math.abs(loudness - target)).toBeLessThan(0.5);
  expect(peak).toBeLessThanOrEqual(-1);
  expect(report.loudness).toBe(loudness);
  expect(secondsMixed).toBe(6);
  expect(encodes).toBeLessThanOrEqual(most);
});

it("leaves silence as it is", async () => {
  const { report, encodes } = await normalised(
    await stripOf(await make("a.wav", "-f lavfi -i anullsrc -t 1")),
    -14,
  );
  expect({ loudness: report.loudness, encodes }).toEqual({ loudness: null, encodes: 1 });
});
