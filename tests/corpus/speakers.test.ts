import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sum } from "../../src/core/numbers.ts";
import { SPEAKER_MODEL } from "../../src/models/speakers/index.ts";
import { connect } from "../support/client.ts";
import { CORPUS, MODELS } from "../support/folders.ts";
import { speakerScore } from "../support/speakers.ts";
import { folderWith } from "./supplied-model.ts";

test.skipIf(folderWith(SPEAKER_MODEL) !== MODELS)(
  "93% of the words in meetings go to the right speaker",
  async () => {
    const folder = join(CORPUS, "../recordings");
    const meetings = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")).filter(
      ({ turns }) => turns,
    );
    const { call } = await connect();
    const scores = [];
    for (const { file, turns } of meetings) {
      const source = join(folder, file);
      await call("analyze_video", { path: source, profile: "editing" });
      scores.push(speakerScore((await call("get_transcript", { source, words: true })).words, turns));
    }
    expect(sum(scores.map(({ right }) => right)) / sum(scores.map(({ words }) => words))).toBeGreaterThan(
      0.93,
    );
  },
  600_000,
);
