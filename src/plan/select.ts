import { keptWords, removedWords } from "../analysis/voice/word-cuts.ts";
import type { Library } from "../catalog/library.ts";
import { findScene, type Scene, STILL_SECONDS } from "../catalog/scenes.ts";
import type { Findings } from "../core/findings.ts";
import { roundTo } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import { overlap, type Range, shownSeconds, toFrames, toSeconds, without } from "../core/time.ts";
import { isStill, type Source, withSoundTrack } from "../media/source.ts";
import type { Material } from "../timeline/timeline.ts";
import type { Selection } from "./schema.ts";

/** An end this little past the source's is the length that players show, which counts codec padding. */
const END_TOLERANCE_SECONDS = 0.1;

/** Turns the segments and overlays of one plan into frames of sources. */
export class Selector {
  readonly unknownIds: string[] = [];
  readonly #library: Library;
  readonly #findings: Findings;

  constructor(library: Library, findings: Findings) {
    this.#library = library;
    this.#findings = findings;
  }

  /** The material that a selection names, or undefined once the reason has been recorded. */
  select(selection: Selection, location: string): Promise<Material | undefined> {
    return this.#findings.attempt({ location }, async () => {
      const { scene_id, source: path, audio_track, words, operations } = selection;
      if (scene_id !== undefined && path !== undefined)
        throw misshapen("source", "Give scene_id or source, not both.");
      const scene = scene_id === undefined ? undefined : await findScene(this.#library, scene_id);
      if (scene_id !== undefined && !scene) return void this.unknownIds.push(scene_id);
      const file = scene?.source ?? (path === undefined ? undefined : await this.#library.open(path));
      if (!file)
        throw misshapen("scene_id", "A segment needs a scene_id from build_catalog, or a source path.");
      const source = audio_track === undefined ? file : withSoundTrack(file, audio_track);

      const isTimed = [selection.start, selection.end, selection.duration].some((time) => time !== undefined);
      if (words && isTimed) throw misshapen("words", "Give words, or start and end, not both.");
      const spoken = words ?? (isTimed ? undefined : scene?.words);
      const range = spoken
        ? await this.#words(keptWords, source, spoken)
        : this.#times(selection, source, scene, location);
      if (scene && !isStill(source) && !overlap(range, scene))
        throw missesScene(range, scene, words ? "words" : "start");
      return {
        id: location,
        source,
        range,
        removed: await this.#removals(selection, source, range, location),
        operations,
      };
    });
  }

  #times(
    { start, end, duration }: Selection,
    source: Source,
    scene: Scene | undefined,
    location: string,
  ): Range {
    const { rate } = source;
    const still = isStill(source);
    const last = still ? Infinity : source.frames;
    const limit = shownSeconds(source.frames, rate);
    const opening = start ?? toSeconds(scene?.from ?? 0, rate);
    if (
      end !== undefined &&
      duration !== undefined &&
      Math.abs(opening + duration - end) > toSeconds(1, rate)
    ) {
      throw new Failure("segment_range", `end (${end}) and duration (${duration}) disagree. Give only one.`, {
        field: "duration",
        value: duration,
      });
    }
    if (end !== undefined && end < 0) {
      throw new Failure(
        "segment_negative",
        `end (${end}) is negative. Times count from the source's start.`,
        { field: "end", value: end, limit: 0 },
      );
    }
    const from = Math.max(0, toFrames(opening, rate));
    const usualEnd = still ? from + toFrames(STILL_SECONDS, rate) : (scene?.to ?? last);
    const to =
      end !== undefined
        ? toFrames(end, rate)
        : duration !== undefined
          ? from + toFrames(duration, rate)
          : usualEnd;
    if (from >= last) {
      throw new Failure(
        "segment_range",
        `start (${start}) is at or past the source's end, ${limit} s. Start earlier.`,
        { field: "start", value: start, limit },
      );
    }
    if (to <= from) throw emptyRange({ start: opening, end, duration }, scene);
    if (opening < 0) {
      const change = { location, field: "start", old: start, new: 0, limit: 0 };
      this.#findings.repair("segment_negative", `start (${start}) is negative. Use 0 or more.`, change);
    }
    if (to > last + Math.max(1, toFrames(END_TOLERANCE_SECONDS, rate))) {
      const change =
        end === undefined
          ? { field: "duration", old: duration, new: shownSeconds(last - from, rate) }
          : { field: "end", old: end, new: limit };
      const message = `The segment ends at ${shownSeconds(to, rate)} s, but the source lasts ${limit} s. Make ${change.field} at most ${change.new}.`;
      this.#findings.repair("segment_end_exceeds_source", message, { location, limit, ...change });
    }
    return { from, to: Math.min(to, last) };
  }

  async #removals(
    { remove = [] }: Selection,
    source: Source,
    range: Range,
    location: string,
  ): Promise<Range[]> {
    const removed: Range[] = [];
    for (const [index, { start, end, from, to }] of remove.entries()) {
      const field = `remove[${index}]`;
      const byWords = from !== undefined && to !== undefined && start === undefined && end === undefined;
      const byTimes = start !== undefined && end !== undefined && from === undefined && to === undefined;
      if (!byWords && !byTimes)
        throw misshapen(field, `${field} must be {start, end} in seconds or {from, to} in words.`);
      if (byTimes && end < start)
        throw new Failure("segment_range", `${field} ends before it starts. Swap the two.`, {
          field,
          value: end,
          limit: start,
        });
      const gap = byWords
        ? await this.#words(removedWords, source, { from, to })
        : { from: toFrames(start ?? 0, source.rate), to: toFrames(end ?? 0, source.rate) };
      const inside = overlap(gap, range);
      if (inside) removed.push(inside);
      else
        this.#findings.warn(
          "nothing_removed",
          `${field} holds no frame of the segment. Its times are on the source's clock.`,
          { location, field },
        );
    }
    if (without(range, removed).length > 0) return removed;
    throw new Failure(
      "degenerate_duration",
      "remove leaves nothing of the segment. Remove less, or drop the segment.",
      { field: "remove" },
    );
  }

  async #words(
    cut: typeof keptWords,
    source: Source,
    { from, to }: { from: number; to: number },
  ): Promise<Range> {
    if (to < from)
      throw new Failure("segment_range", `Word ${to} comes before word ${from}. Swap from and to.`, {
        value: to,
        limit: from,
      });
    const { shelves, task } = this.#library;
    const current = await this.#library.transcriptOf(source);
    const isCurrent = from >= current.firstWord && from < current.firstWord + current.words.length;
    const { words, firstWord } = isCurrent ? current : shelves.project.transcripts.holding(source, from);
    const limit = firstWord + words.length - 1;
    if (to > limit)
      throw new Failure("word_out_of_range", `There is no word ${to}: the last is ${limit}.`, {
        value: to,
        limit,
      });
    return cut(shelves.runtime, source, words, from - firstWord, to - firstWord, task);
  }
}

function misshapen(field: string, message: string): Failure {
  return new Failure("schema_invalid", message, { field });
}

function sceneText({ id, source, from, to }: Scene): string {
  return `${id} runs from ${shownSeconds(from, source.rate)} to ${shownSeconds(to, source.rate)} s, and times are on the source's clock, not the scene's.`;
}

function missesScene(range: Range, scene: Scene, field: string): Failure {
  const [start, end] = [range.from, range.to].map((frame) => shownSeconds(frame, scene.source.rate));
  return new Failure("segment_range", `${start} to ${end} s misses the scene. ${sceneText(scene)}`, {
    field,
    value: start,
  });
}

function emptyRange(
  { start, end, duration }: { start: number } & Pick<Selection, "end" | "duration">,
  scene: Scene | undefined,
): Failure {
  const field = end !== undefined ? "end" : duration !== undefined ? "duration" : "start";
  if (duration !== undefined || (end !== undefined && end > start)) {
    return new Failure("degenerate_duration", "The segment is shorter than one frame. Make it longer.", {
      field,
      value: end ?? duration,
    });
  }
  const message = `The segment does not end after it starts. ${scene ? sceneText(scene) : "Make end greater than start."}`;
  return new Failure("segment_range", message, { field, value: end ?? start, limit: roundTo(start, 3) });
}
