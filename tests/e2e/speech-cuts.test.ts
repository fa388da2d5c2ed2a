import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { connect } from "../support/client.ts";
import { H264, make } from "../support/media.ts";
import { spokenFixture } from "../support/speech.ts";

const server = await connect();
const talk = ({ file }) =>
  make("talk.mp4", "-f lavfi -i color=s=160x90:r=30 -i", [file], `-shortest ${H264}`);

it("a cut by words plays the whole of a year", async () => {
  const truth = spokenFixture("speech-numbers");
  const source = await talk(truth);
  const { words } = await server.call("get_transcript", { source, words: true });
  const isYear = ({ text }) => text.includes("1984");
  const [index, { start, end }] = [words.findIndex(isYear), truth.words.find(isYear)];
  const { output } = await server.render({ segments: [{ source, words: { from: index, to: index } }] });
  expect(output.duration).toBeGreaterThan(end - start);
  expect(output.duration).toBeLessThan(end - start + 0.3);
});

it("a muted word is left out of subtitle files", async () => {
  const source = await talk(spokenFixture("speech"));
  const { words } = await server.call("get_transcript", { source, words: true });
  const { start, end } = words.find(({ text }) => text.includes("simple"));
  const mute = { op: "volume_adjust", volume: 0, window: { start, stop: end } };
  const plan = { segments: [{ source, operations: [mute] }] };
  const output_path = join(server.cwd, "talk.srt");
  const { job_id } = await server.call("prepare_export", { plan, output_path });
  if (job_id) await server.call("inspect_export_progress", { job_id, wait_seconds: 120 });
  expect(readFileSync(output_path, "utf8").replaceAll(/\n\n.*\n.*\n|\n/g, " ")).toContain(
    "begins with a story.",
  );
});
