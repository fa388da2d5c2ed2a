import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { textOf } from "../../src/core/speech.ts";
import { edited, shareLeft, transcriptIn } from "../operations/speech/tightening.ts";
import { CORPUS } from "../support/folders.ts";
import { plainWords, wordErrors } from "../support/speech.ts";
import { stripOf } from "../support/strips.ts";

describe.skipIf(!CORPUS)("fluent recordings", () => {
  test.each(["jfk.flac", "sonnet-librivox.mp3", "presenter-offcentre-720p.ts", "cc-narration-3min.mp4"])(
    "%s has no fillers, and keeps its words when tightened",
    async (file) => {
      const whole = await stripOf(join(CORPUS, "speech", file));
      const heard = await transcriptIn(whole);
      expect((await edited(whole, heard, { op: "remove_fillers" })).frames).toBe(whole.frames);

      const strip = await edited(whole, heard, { op: "silence_removal", min_silence_duration: 0.1 });
      expect(strip.frames).toBeLessThan(whole.frames);
      expect(heard.words.filter((word) => shareLeft(strip, word) < 0.999)).toEqual([]);
      const [first, second] = [textOf(heard.words), textOf((await transcriptIn(strip)).words)];
      // No word was cut, but the tiny model spells and joins unclear ones anew whenever the pauses change.
      const count = plainWords(first).length;
      expect(wordErrors(first, second) / count).toBeLessThan(0.15);
      expect(plainWords(second).length / count).toBeGreaterThan(0.97);
    },
  );
});
