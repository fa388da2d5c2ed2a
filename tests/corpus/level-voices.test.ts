import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { record, voiceIn } from "../../bench/conversation.ts";
import { quickTalk, turnsOf } from "../../bench/quick-talk.ts";
import { loudnessGap, pausesIn, readSamples, rmsLevel, solosIn } from "../../bench/voice-measures.ts";
import { connect } from "../support/client.ts";
import { CORPUS, scratchFolder } from "../support/folders.ts";
import { exported } from "../support/project.ts";

describe.skipIf(!CORPUS)("level_voices on real recordings", async () => {
  if (!CORPUS) return;
  const recordings = join(CORPUS, "../recordings");
  const server = await connect();
  const gapIn = (samples, turns) => loudnessGap(solosIn(samples, turns), join(scratchFolder(), "part.raw"));

  async function expectLevelled(source, turns) {
    const plan = { segments: [{ source }], post_operations: [{ op: "level_voices" }] };
    const { output_path } = await exported(server, { plan, output_path: "out.wav", quality: "high" });
    const [before, after] = [await readSamples(source), await readSamples(output_path)];
    expect(await gapIn(before, turns)).toBeGreaterThan(5);
    expect(await gapIn(after, turns)).toBeLessThan(2);
    expect(rmsLevel(pausesIn(after, turns)) - rmsLevel(pausesIn(before, turns))).toBeLessThan(0.5);
  }

  test("people who talk over each other in a meeting come within 2 dB", async () => {
    const files = JSON.parse(readFileSync(join(recordings, "manifest.json"), "utf8"));
    const { file, turns } = files.find((entry) => entry.file === "meetings/trn08.flac");
    await expectLevelled(join(recordings, file), turns);
  });

  test("so does a guest who gives only quick replies", async () => {
    const names = readdirSync(join(recordings, "read")).sort();
    const voiceOf = (reader) =>
      Promise.all(
        names
          .filter((name) => name.startsWith(reader))
          .slice(2, 6)
          .map((name) => voiceIn(join(recordings, "read", name))),
      );
    const voices = [await voiceOf("3080"), await voiceOf("2033")];
    const said = quickTalk(voices, { seconds: 22, seed: 1, replies: [0, 1] });
    const turns = turnsOf(said);
    const room = { start: 0, end: turns.at(-1).end + 1, hears: [0, -13], reverb: -15, noise: 35 };
    await expectLevelled(await record(join(scratchFolder(), "talk.wav"), said, room), turns);
  });
});
