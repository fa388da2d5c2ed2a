import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { CORPUS } from "../support/folders.ts";
import { INTENDED, ROUGH_CUT, ramblingTake } from "../support/rambling.ts";
import { plainWords } from "../support/speech.ts";

test.skipIf(!CORPUS)(
  "a rambling take, cut with the default model, says every intended word and no other",
  async () => {
    const server = await connect({
      env: { REELWRIGHT_WHISPER_MODEL: "accurate", REELWRIGHT_WAIT_SECONDS: "590" },
    });
    const { file: source } = await ramblingTake();
    const { output_path, removed } = await server.render({ segments: [{ source, operations: ROUGH_CUT }] });
    expect(new Set(removed.map(({ reason }) => reason))).toEqual(new Set(["retake", "filler", "silence"]));
    const { sentences } = await server.call("get_transcript", { source: output_path });
    const text = sentences.map((sentence) => sentence.text).join(" ");
    const respelt = text
      .replace("30", "thirty")
      .replace("50", "fifty")
      .replace(/to day/i, "today");
    expect(plainWords(respelt)).toEqual(plainWords(INTENDED));
  },
  600_000,
);
