import { keyframeJpeg } from "../analysis/keyframe.ts";
import { openSource } from "../analysis/open-source.ts";
import { findShots, type Shot } from "../analysis/shots/index.ts";
import type { SpeechHints } from "../analysis/speech.ts";
import type { Library } from "../catalog/library.ts";
import { STILL_SECONDS } from "../catalog/scenes.ts";
import { isDone, type Outcome, outcomesOf, STAGES, type Stage, type Subject } from "../catalog/stages.ts";
import { roundTo } from "../core/numbers.ts";
import { type Problem, problemOf } from "../core/problem.ts";
import { divide, type Task } from "../core/task.ts";
import { shownFps } from "../core/time.ts";
import { isStill, type Source, withSoundTrack } from "../media/source.ts";
import { concurrencyLimit } from "../runtime/concurrency.ts";

export interface AnalyzeRequest extends SpeechHints {
  /** A file, or a folder of them. */
  path: string;
  /** `editing` skips sound classification. */
  profile?: "full" | "editing";
  audio_track?: number | undefined;
}

export interface Analysis {
  source: string;
  duration: number;
  /** These are null for a file with only sound. */
  fps: number | null;
  width: number | null;
  height: number | null;
  scenes: number;
  /** Whether no stage had work to do. */
  cached: boolean;
  analyzers: Outcome[];
  warnings: Problem[];
}

const SHOTS_WEIGHT = 3;

export async function analyzeFile(
  library: Library,
  path: string,
  request: AnalyzeRequest,
  task: Task,
  keyframes: number,
): Promise<Analysis> {
  const { runtime, project, workingSet } = library.shelves;
  const running = new Set(["shots"]);
  workingSet.reserve(path);
  workingSet.running.set(path, running);
  try {
    const file = await openSource(runtime, path, task);
    if (request.audio_track !== undefined) withSoundTrack(file, request.audio_track);
    const stages = STAGES.filter(
      (stage) => stage.appliesTo(file) && !(stage.name === "sound" && request.profile === "editing"),
    );
    const part = divide(task, [SHOTS_WEIGHT, ...stages.map(({ weight }) => weight)]);
    for (const { name } of stages) running.add(name);

    const known = project.footage.scenes(file.fingerprint)?.shots;
    const footage = project.footage.register(
      file,
      known ?? (await shotsIn(library, file, part(0))),
      request.audio_track,
    );
    workingSet.add(footage);
    running.delete("shots");
    part(0).report(1);

    const source = footage.audioTrack === null ? file : withSoundTrack(file, footage.audioTrack);
    const subject = {
      library,
      source,
      shots: library.shotsOf(source),
      hints: { language: request.language, vocabulary: request.vocabulary },
    };
    const pictures = source.picture && !known ? subject.shots.slice(0, keyframes) : [];
    const warming = Promise.allSettled(
      pictures.map(({ keyframe }) => keyframeJpeg(runtime, source, keyframe, task.signal)),
    );
    // The two models that listen take turns, as together they would take too much memory.
    const listening = concurrencyLimit(1);
    const results = await Promise.all(
      stages.map((stage, index) => {
        const run = (): ReturnType<typeof runStage> =>
          runStage(stage, subject, part(index + 1)).finally(() => running.delete(stage.name));
        return stage.name === "sound" || stage.name === "speech" ? listening(task.signal, run) : run();
      }),
    );
    await warming;
    task.signal.throwIfAborted();
    await library.confirm(source);
    return {
      ...summarise(source),
      scenes: subject.shots.length,
      cached: known !== undefined && !results.includes("ran"),
      analyzers: outcomesOf((stage) =>
        !stages.includes(stage)
          ? "skipped"
          : typeof results[stages.indexOf(stage)] === "object"
            ? "failed"
            : "completed",
      ),
      warnings: [...source.notes, ...results.filter((result) => typeof result === "object")],
    };
  } finally {
    workingSet.analyses++;
    if (workingSet.running.get(path) === running) workingSet.running.delete(path);
  }
}

async function shotsIn(library: Library, source: Source, task: Task): Promise<Shot[]> {
  if (!source.picture) return [{ from: 0, to: source.frames, keyframe: 0, flaws: [], signature: "" }];
  return findShots(library.shelves.runtime, source, task);
}

/** A stage that fails is a warning: the rest of the analysis still serves. */
async function runStage(stage: Stage, subject: Subject, task: Task): Promise<"ran" | "cached" | Problem> {
  try {
    if (isDone(stage, subject)) return "cached";
    await stage.run(subject, task);
    return "ran";
  } catch (error) {
    return { ...problemOf(error), field: stage.name };
  } finally {
    task.report(1);
  }
}

function summarise(source: Source): Pick<Analysis, "source" | "duration" | "fps" | "width" | "height"> {
  const { path, picture, rate } = source;
  const duration = isStill(source) ? STILL_SECONDS : roundTo(source.duration, 3);
  return {
    source: path,
    duration,
    fps: picture && shownFps(rate),
    width: picture?.size.width ?? null,
    height: picture?.size.height ?? null,
  };
}
