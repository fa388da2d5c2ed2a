// How many words go to the right speaker, through an MCP client, and what finding the speakers adds to the time.
// Usage: npm run build && npx tsx bench/speakers.ts RECORDINGS_FOLDER
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { TranscriptPage } from "../src/catalog/transcript-page.ts";
import { roundTo, sum } from "../src/core/numbers.ts";
import type { Turn } from "../src/core/speakers.ts";
import { speakerScore } from "../tests/support/speakers.ts";
import { timed, withServer } from "./harness.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Usage: bench/speakers.ts RECORDINGS_FOLDER");
const manifest: { file: string; turns?: Turn[] }[] = JSON.parse(
  await readFile(join(folder, "manifest.json"), "utf8"),
);

const rows = await withServer(async ({ call }) => {
  const measured = [];
  for (const { file, turns } of manifest) {
    if (!turns) continue;
    const source = resolve(folder, file);
    // The first call only transcribes, so the second is left with the speakers.
    const transcribing = await timed(() => call("get_transcript", { source }));
    const labelling = await timed(() => call("analyze_video", { path: source, profile: "editing" }));
    const unaided = await call<TranscriptPage>("get_transcript", { source, words: true });
    measured.push({ file, ...speakerScore(unaided.words ?? [], turns), transcribing, labelling });
  }
  return measured;
});

const total = (name: "right" | "words" | "transcribing" | "labelling"): number =>
  sum(rows.map((row) => row[name]));
console.table(rows.map(({ transcribing: _, labelling: __, ...row }) => row));
console.log(
  `${roundTo((100 * total("right")) / total("words"), 1)}% of ${total("words")} words have the right speaker.`,
);
console.log(`Speakers add ${Math.round((100 * total("labelling")) / total("transcribing"))}% to the time.`);
