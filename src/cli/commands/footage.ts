import { basename } from "node:path";
import { analyzeAll } from "../../api/analyze-all.ts";
import type { AnalyzeRequest } from "../../api/analyze-file.ts";
import type { Session } from "../../api/session.ts";
import { getTranscript, type TranscriptRequest } from "../../api/transcript.ts";
import { counted } from "../../core/numbers.ts";
import type { Task } from "../../core/task.ts";
import type { Answer } from "../answer.ts";
import { clock, table } from "../text.ts";

export interface AnalyzeOptions extends Omit<AnalyzeRequest, "path" | "audio_track"> {
  audioTrack?: number;
  add?: boolean;
}

export async function analyze(
  session: Session,
  paths: readonly string[],
  { add, audioTrack, ...request }: AnalyzeOptions,
  task: Task,
): Promise<Answer> {
  const { workingSet } = session.library(task).shelves;
  if (add) for (const footage of workingSet.footage()) workingSet.add(footage);
  const data = await analyzeAll(session, paths, { ...request, audio_track: audioTrack }, task);
  const labels = new Map(workingSet.footage().map(({ path, label }) => [path, label]));
  const rows = data.sources.map(({ source, duration, width, height, fps, scenes }) => {
    const label = labels.get(source);
    return [
      basename(source),
      clock(duration, 1),
      width === null ? "sound only" : `${width}x${height}, ${fps} fps`,
      counted(scenes, "scene"),
      label === undefined ? "" : `${label}#0${scenes > 1 ? ` to ${label}#${scenes - 1}` : ""}`,
    ];
  });
  return { data, lines: table(rows), errors: data.errors, warnings: data.warnings };
}

export async function transcript(session: Session, request: TranscriptRequest, task: Task): Promise<Answer> {
  const data = await getTranscript(session, request, task, Infinity);
  const rows =
    data.words?.map(({ start, end, index, text }) => [clock(start, 2), clock(end, 2), `${index}`, text]) ??
    data.sentences.map(({ start, end, first_word, last_word, text }) => [
      clock(start, 2),
      clock(end, 2),
      `${first_word}-${last_word}`,
      text,
    ]);
  const heading = ["start", "end", data.words ? "word" : "words", "text"];
  return { data, lines: rows.length > 0 ? table([heading, ...rows]) : ["No speech was heard."] };
}
