import { findSpeech } from "../analysis/speech.ts";
import { align } from "../analysis/subtitles/align.ts";
import { writtenWords } from "../analysis/subtitles/cues.ts";
import { readCues } from "../analysis/subtitles/read.ts";
import { findVoiceActivity } from "../analysis/voice/activity.ts";
import { excerpt } from "../core/budget.ts";
import { digest } from "../core/digest.ts";
import { counted } from "../core/numbers.ts";
import { Failure, type Problem, problem } from "../core/problem.ts";
import { textOf } from "../core/speech.ts";
import { unwatched } from "../core/task.ts";
import type { Source } from "../media/source.ts";
import { toTimes } from "../models/speech/ticks.ts";
import type { ProjectContext } from "../project/context.ts";
import { SUBTITLES } from "../project/transcripts.ts";

/** Less of a file's text than this is heard in another recording's speech by chance. */
const LEAST_FOUND = 0.25;
/** Subtitles leave out fillers and repeats, but not this much. */
const LEAST_COVERED = 0.5;

/** Makes the words of a subtitle file a source's transcript, timed by the sound. Returns warnings. */
export async function adoptSubtitles(
  context: ProjectContext,
  source: Source,
  path: string,
): Promise<Problem[]> {
  const { runtime, project } = context;
  const task = unwatched(context.task.signal);
  const facts = { field: "subtitles", value: path };
  if (!source.sound)
    throw new Failure("source_has_no_sound", `${source.path} has no sound to align ${path} to.`, facts);
  const { language, words: heard } =
    project.transcripts.lastHeard(source) ?? (await findSpeech(runtime, source, {}, task));
  const written = await writtenWords(await readCues(path), task);
  if (written.length === 0)
    throw new Failure("subtitles_unreadable", `${path} holds no spoken words.`, facts);
  const voiced = (await findVoiceActivity(runtime, source, task)).voiced.map(toTimes);
  const { words, unheard, found, covered } = await align(
    written,
    { heard, voiced, duration: source.duration },
    task,
  );
  if (found < LEAST_FOUND) {
    const message =
      `${path} is not what is said in ${source.path}: ${percent(found)} of its text is heard there. ` +
      "Give this recording's subtitles, in the language that is spoken. Store a translation with correct_transcript.";
    throw new Failure("subtitles_mismatch", message, facts);
  }
  project.transcripts.choose(source, { model: SUBTITLES, hints: digest(words) }, { language, words });
  const messages = [
    unheard.length > 0 &&
      `${path} has ${counted(unheard.length, "word")} that the recording has no place for, which are left out: "${excerpt(textOf(unheard), 200)}"`,
    covered < LEAST_COVERED &&
      `${path} holds ${percent(covered)} of what is said. The rest has no words. To transcribe it all, give speech_model.`,
  ];
  return messages.flatMap((message) => (message ? problem("subtitles_incomplete", message, facts) : []));
}

function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
