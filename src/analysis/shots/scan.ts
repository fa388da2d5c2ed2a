import type { Task } from "../../core/task.ts";
import { fpsOf, type Range } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import type { Cache } from "../cache.ts";
import { findJumps } from "./cuts.ts";
import { Decoder } from "./decode.ts";
import { findDissolves } from "./dissolves.ts";
import { findFades } from "./fades.ts";
import { type Moment, momentsOf } from "./moments.ts";
import type { Sample } from "./sample.ts";
import { cutBefore, type Transition } from "./transition.ts";

export interface Scan {
  transitions: Transition[];
  moments: Moment[];
}

/** Samples are judged a stretch at a time and then dropped, which keeps memory flat and the server responsive. */
const STRETCH_SECONDS = 20;
/** How far beyond a stretch the detectors may look. */
const MARGIN_SECONDS = 4;
/** Skipped frames make movement look faster, so a cut may at first seem this much weaker than it is. */
const SUSPECT_STRENGTH = 0.55;

/** Decodes a source once for all that is known of its picture. */
export async function scan(cache: Cache, source: Source, task: Task): Promise<Scan> {
  const fps = fpsOf(source.rate);
  const margin = MARGIN_SECONDS * fps;
  const decoder = new Decoder(cache, source, task.signal);
  const found: Scan = { transitions: [], moments: [] };
  let samples: Sample[] = [];
  let judged = 0;

  const judgeUpTo = async (to: number, end: number): Promise<void> => {
    const stretch = { from: judged, to };
    const gaps = findJumps(samples, fps)
      .filter(({ strength, after }) => strength >= SUSPECT_STRENGTH && after.frame >= judged)
      .map(({ before, after }) => ({ from: before.frame, to: after.frame }));
    samples = [...samples, ...(await decoder.fill(gaps))].sort((a, b) => a.frame - b.frame);
    const transitions = findTransitions(samples, end, fps);
    found.transitions.push(...transitions.filter(({ at }) => holds(stretch, at)));
    found.moments.push(...momentsOf(samples, transitions, fps).filter(({ frame }) => holds(stretch, frame)));
    // A sample stays on screen until the next, however long ago it began.
    samples = samples.slice(
      Math.max(
        0,
        samples.findLastIndex(({ frame }) => frame < to - margin),
      ),
    );
    judged = to;
  };

  await decoder.skim(async (sample) => {
    samples.push(sample);
    task.report(sample.frame / source.frames, "finding shots");
    const settled = Math.floor(sample.frame - margin);
    if (settled - judged >= STRETCH_SECONDS * fps) await judgeUpTo(settled, sample.frame + 1);
  });
  await judgeUpTo(Infinity, source.frames);
  return found;
}

function findTransitions(samples: readonly Sample[], end: number, fps: number): Transition[] {
  const cuts = findJumps(samples, fps).flatMap(({ strength, after }) =>
    strength >= 1 ? cutBefore(after.frame) : [],
  );
  const fades = findFades(samples, end, fps);
  return [...cuts, ...fades, ...findDissolves(samples, [...cuts, ...fades], fps)];
}

function holds({ from, to }: Range, frame: number): boolean {
  return frame >= from && frame < to;
}
