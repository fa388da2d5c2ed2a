import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findSpeech, transcriptSoFar } from "../../src/analysis/speech.ts";
import { unwatched } from "../../src/core/task.ts";
import { installSpeechModel } from "../../src/models/speech/install.ts";
import { ACCURATE } from "../../src/models/speech/models.ts";
import { codesOf, connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { spokenFixture } from "../support/speech.ts";

const { file: path } = spokenFixture("speech");

test("speech_model chooses the model, and a new default replaces no transcript", async () => {
  // Its default cannot run, so only the model that the call names can have made the words.
  const { call } = await connect({ env: { REELWRIGHT_WHISPER_MODEL: join(scratchFolder(), "none") } });
  const analyse = (options) => call("analyze_video", { path, profile: "editing", ...options });
  const speechWarnings = async (options) =>
    (await analyse(options)).warnings.filter(({ field }) => field === "speech");
  expect(await speechWarnings({ speech_model: "tiny", language: "en" })).toEqual([]);
  const transcript = await call("get_transcript", { source: path });
  expect(transcript.sentences[0].text).toMatch(/^Every good film/);

  for (const options of [{}, { language: "en" }, { speech_model: "tiny" }]) {
    expect(await speechWarnings(options)).toEqual([]);
    expect(await call("get_transcript", { source: path })).toEqual(transcript);
  }
  expect(await speechWarnings({ language: "de" })).toMatchObject([{ code: "model_unusable" }]);
  const refusal = await analyse({ speech_model: scratchFolder() });
  expect(codesOf(refusal)).toEqual(["invalid_arguments"]);
  expect(refusal.errors[0].message).toContain("accurate");
});

test("the size of the default's download is said before anything is asked of the hub", async () => {
  const events = [];
  const hub = createServer((_, response) => response.writeHead(404).end(`${events.push("request")}`));
  await once(hub.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => hub.close().closeAllConnections());
  const runtime = testRuntime({
    REELWRIGHT_MODELS: scratchFolder(),
    HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}`,
  });
  const task = { ...unwatched(), report: (_, activity) => events.push(activity) };
  await expect(installSpeechModel(ACCURATE, runtime, task)).rejects.toThrow("Could not download");
  expect(events).toEqual([expect.stringContaining("2.8 GB"), "request"]);
});

test("the first words can be read while the rest are transcribed", async () => {
  const runtime = testRuntime();
  const parts = "[0]apad=whole_dur=32[once];[1]aloop=1:1e6[twice];[once][twice]concat=v=0:a=1";
  const source = await runtime.open(await make("talk.wav", ["-i", path, "-i", path, "-lavfi", parts]));
  const drafts = [];
  const report = () => drafts.push(transcriptSoFar(runtime, source));
  const { words } = await findSpeech(runtime, source, {}, { ...unwatched(), report });
  const early = drafts.filter((draft) => draft?.words.length < words.length);
  for (const draft of early) expect(draft.words).toEqual(words.filter(({ start }) => start < draft.until));
  expect(early.at(-1).words).toHaveLength(words.length / 3);
  expect(transcriptSoFar(runtime, source)).toBeUndefined();
});
