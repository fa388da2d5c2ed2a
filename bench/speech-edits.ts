// What the automatic cuts take from recordings with published labels, through an MCP client.
// Usage: npm run build && npx tsx bench/speech-edits.ts RECORDINGS_FOLDER [FOLDER_IN_IT...]
import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { roundTo, sum } from "../src/core/numbers.ts";
import { lengthOf, overlap, type Range, without } from "../src/core/time.ts";
import { plainWords, wordErrors } from "../tests/support/speech.ts";
import { type Server, withFolder, withServer } from "./harness.ts";

interface Recording {
  file: string;
  duration: number;
  transcript?: string;
  turns?: { start: number; end: number }[];
}

interface OtioClip {
  source_range: Record<"start_time" | "duration", { rate: number; value: number }>;
}

const [folder, ...sets] = process.argv.slice(2);
if (!folder) throw new Error("Usage: bench/speech-edits.ts RECORDINGS_FOLDER [FOLDER_IN_IT...]");
const manifest: Recording[] = JSON.parse(await readFile(join(folder, "manifest.json"), "utf8"));
const recordingsIn = (set: string): Recording[] =>
  manifest
    .filter(({ file }) => dirname(file) === set)
    .map((recording) => ({ ...recording, file: resolve(folder, recording.file) }));

const planFor = (source: string, op: string): object => ({ segments: [{ source, operations: [{ op }] }] });
const secondsIn = (ranges: Range[], inside: Range): number =>
  sum(ranges.flatMap((range) => overlap(range, inside) ?? []).map(lengthOf));

/** The seconds of a recording that an operation drops, as its exported timeline shows them. */
async function cutsIn({ call }: Server, { file, duration }: Recording, op: string): Promise<Range[]> {
  return withFolder(async (scratch) => {
    const output_path = join(scratch, "cut.otio");
    const { job_id } = await call<{ job_id?: string }>("prepare_export", {
      plan: planFor(file, op),
      output_path,
    });
    if (job_id) await call("inspect_export_progress", { job_id, wait_seconds: 600 });
    const clips: OtioClip[] = JSON.parse(await readFile(output_path, "utf8")).tracks.children[0].children;
    const kept = clips.map(({ source_range: { start_time, duration } }) => ({
      from: start_time.value / start_time.rate,
      to: (start_time.value + duration.value) / start_time.rate,
    }));
    // Less than a frame may be left over at the end.
    return without({ from: 0, to: duration }, kept).filter((cut) => lengthOf(cut) > 0.05);
  });
}

async function textIn({ call }: Server, source: string): Promise<string> {
  const { sentences } = await call<{ sentences: { text: string }[] }>("get_transcript", { source });
  return sentences.map(({ text }) => text).join(" ");
}

/** Dead air is all the time that no turn covers. */
async function meetings(server: Server, recordings: Recording[]): Promise<object> {
  const totals = { turns: 0, lost: 0, dead: 0, cut: 0 };
  for (const recording of recordings) {
    const cuts = await cutsIn(server, recording, "silence_removal");
    const turns = (recording.turns ?? []).map(({ start, end }) => ({ from: start, to: end }));
    const dead = without({ from: 0, to: recording.duration }, turns);
    totals.turns += turns.length;
    totals.lost += turns.filter((turn) => secondsIn(cuts, turn) >= lengthOf(turn) / 2).length;
    totals.dead += sum(dead.map(lengthOf));
    totals.cut += sum(dead.map((gap) => secondsIn(cuts, gap)));
  }
  const { turns, lost, dead, cut } = totals;
  return { turns, "turns that lose half": lost, "dead air cut, %": roundTo((100 * cut) / dead, 1) };
}

/** Nobody hesitates in these, so whatever remove_fillers or remove_retakes cuts is a word. */
async function readings(server: Server, recordings: Recording[]): Promise<object> {
  const totals = { words: 0, wrong: 0, wrongAfter: 0, fillerCuts: 0, retakeCuts: 0, silenceCuts: 0 };
  for (const recording of recordings) {
    const { file, transcript = "" } = recording;
    const wrong = wordErrors(transcript, await textIn(server, file));
    const cuts = await cutsIn(server, recording, "silence_removal");
    const rendered = (scratch: string): Promise<{ output_path: string }> =>
      server.call("run_edit", {
        plan: planFor(file, "silence_removal"),
        output_path: join(scratch, "cut.mp4"),
      });
    totals.words += plainWords(transcript).length;
    totals.wrong += wrong;
    totals.wrongAfter += cuts.length
      ? await withFolder(async (scratch) =>
          wordErrors(transcript, await textIn(server, (await rendered(scratch)).output_path)),
        )
      : wrong;
    totals.silenceCuts += cuts.length;
    totals.fillerCuts += (await cutsIn(server, recording, "remove_fillers")).length;
    totals.retakeCuts += (await cutsIn(server, recording, "remove_retakes")).length;
  }
  return {
    words: totals.words,
    "wrong, %": roundTo((100 * totals.wrong) / totals.words, 1),
    "silences cut": totals.silenceCuts,
    "wrong after that, %": roundTo((100 * totals.wrongAfter) / totals.words, 1),
    "fillers cut": totals.fillerCuts,
    "retakes cut": totals.retakeCuts,
  };
}

await withServer(async (server) => {
  for (const set of sets.length > 0 ? sets : ["meetings", "read", "languages"]) {
    const recordings = recordingsIn(set);
    console.log(set, await (recordings[0]?.turns ? meetings : readings)(server, recordings));
  }
});
