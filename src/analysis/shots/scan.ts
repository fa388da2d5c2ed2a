import type { Task } from "../../core/task.ts";
import { fpsOf, holds } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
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
const STRETCH_SECONDS = 6;

/** How far beyond a stretch the detectors may look. */
const MARGIN_SECONDS = 4;
/** Skipped frames make movement look faster, so a cut may at first seem this much weaker than it is. */
const SUSPECT_STRENGTH = 0.7;

/** Decodes a source once for all that is known of its picture. `folder` is a scratch folder. */
export async function scan(source: Source, folder: string, task: Task): Promise<Scan> {
  const fps = fpsOf(source.rate);
  const margin = MARGIN_SECONDS * fps;
  const decoder = new Decoder(source, folder, task.signal);
  const found: Scan = { transitions: [], moments: [] };
  let samples: Sample[] = [];
  let judged = 0;

  const judgeUpTo = async (to: number, end: number): Promise<void> => {
    const stretch = { from: judged, to };
    let jumps = findJumps(samples, fps);
    const suspects = jumps.filter(
      ({ strength, after }) => strength >= SUSPECT_STRENGTH && after.frame >= judged,
    );
    const skipped = await decoder.fill(
      suspects.map(({ before, after }) => ({ from: before.frame, to: after.frame })),
    );
    if (skipped.length > 0) {
      samples = [...samples, ...skipped].sort((a, b) => a.frame - b.frame);
      jumps = findJumps(samples, fps);
    }
    const cuts = jumps.filter(({ strength }) => strength >= 1).map(({ after }) => cutBefore(after.frame));
    const fades = findFades(samples, end, fps);
    const transitions = [...cuts, ...fades, ...findDissolves(samples, [...cuts, ...fades], fps)];
    found.transitions.push(...transitions.filter(({ at }) => holds(stretch, at)));
    found.moments.push(...momentsOf(samples, stretch, transitions, fps));
    // A sample stays on screen until the next, however long ago it began.
    samples = samples.slice(
      Math.max(
        0,
        samples.findLastIndex(({ frame }) => frame < to - margin),
      ),
    );
    judged = to;
  };

  for await (const sample of decoder.skim()) {
    samples.push(sample);
    task.report(sample.frame / source.frames, "finding shots");
    const settled = Math.floor(sample.frame - margin);
    if (settled - judged >= STRETCH_SECONDS * fps) await judgeUpTo(settled, sample.frame + 1);
  }
  await judgeUpTo(Infinity, source.frames);
  return found;
}
