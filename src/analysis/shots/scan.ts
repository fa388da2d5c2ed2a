import type { Task } from "../../core/task.ts";
import { fpsOf, holds } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import { type ActiveArea, areaToCropTo, NO_BARS } from "./bars.ts";
import { findCutCandidates } from "./cuts.ts";
import { Decoder } from "./decode.ts";
import { findDissolves } from "./dissolves.ts";
import { findFades } from "./fades.ts";
import { type Moment, momentsOf } from "./moments.ts";
import type { Sample } from "./sample.ts";
import { cutBefore, type Transition } from "./transition.ts";
import { findWipes } from "./wipes.ts";

export interface Scan {
  transitions: Transition[];
  moments: Moment[];
}

/** Samples are searched a stretch at a time and then dropped, which keeps memory flat and the server responsive. */
const STRETCH_SECONDS = 6;

/** How far beyond a stretch the detectors may look. */
const MARGIN_SECONDS = 4;
/** Skipped frames make movement look faster, so a cut may at first seem this much weaker than it is. */
const SUSPECT_STRENGTH = 0.7;

/** Finds a source's transitions, and measures its picture a few times a second. `folder` is a scratch folder. */
export async function scan(source: Source, folder: string, task: Task): Promise<Scan> {
  const whole = await scanArea(source, NO_BARS, folder, task);
  const area = areaToCropTo(whole.moments.flatMap(({ blank, activeArea }) => (blank ? [] : activeArea)));
  return area ? scanArea(source, area, folder, task) : whole;
}

async function scanArea(source: Source, area: ActiveArea, folder: string, task: Task): Promise<Scan> {
  const fps = fpsOf(source.rate);
  const margin = MARGIN_SECONDS * fps;
  const decoder = new Decoder(source, folder, task.signal, area);
  const found: Scan = { transitions: [], moments: [] };
  let samples: Sample[] = [];
  let searched = 0;

  const searchUpTo = async (to: number, end: number): Promise<void> => {
    const stretch = { from: searched, to };
    let candidates = findCutCandidates(samples, fps);
    const suspects = candidates.filter(
      ({ strength, after }) => strength >= SUSPECT_STRENGTH && after.frame >= searched,
    );
    const skipped = await decoder.fill(
      suspects.map(({ before, after }) => ({ from: before.frame, to: after.frame })),
    );
    if (skipped.length > 0) {
      samples = [...samples, ...skipped].sort((a, b) => a.frame - b.frame);
      candidates = findCutCandidates(samples, fps);
    }
    const cuts = candidates
      .filter(({ strength }) => strength >= 1)
      .map(({ after }) => cutBefore(after.frame));
    const transitions = [...cuts, ...findFades(samples, end, fps)];
    transitions.push(...findWipes(samples, transitions, fps));
    transitions.push(...findDissolves(samples, transitions, fps));
    found.transitions.push(...transitions.filter(({ at }) => holds(stretch, at)));
    found.moments.push(...momentsOf(samples, stretch, transitions, fps));
    // The last sample before the margin is kept, as it may be a frame that is still on screen.
    samples = samples.slice(
      Math.max(
        0,
        samples.findLastIndex(({ frame }) => frame < to - margin),
      ),
    );
    searched = to;
  };

  for await (const sample of decoder.skim()) {
    samples.push(sample);
    task.report(sample.frame / source.frames, "finding shots");
    const settled = Math.floor(sample.frame - margin);
    if (settled - searched >= STRETCH_SECONDS * fps) await searchUpTo(settled, sample.frame + 1);
  }
  await searchUpTo(Infinity, source.frames);
  return found;
}
