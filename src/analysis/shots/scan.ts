import type { Task } from "../../core/task.ts";
import { fpsOf, holds, type Range } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import { type ActiveArea, areaToCropTo, NO_BARS } from "./bars.ts";
import { type CutCandidate, findCutCandidates, SUSPECT_STRENGTH } from "./cuts.ts";
import { SampleReader } from "./decode.ts";
import { findDissolves } from "./dissolves.ts";
import { findFades } from "./fades.ts";
import { findFlashes } from "./flashes.ts";
import { findJumpCandidates } from "./jumps.ts";
import { type Measurement, measurementsOf } from "./moments.ts";
import { findPushes } from "./pushes.ts";
import type { Sample } from "./sample.ts";
import { isSameView, type Skipping } from "./survey.ts";
import { clearOf, cutBefore, type ShotBoundary } from "./transition.ts";
import { windowsIn } from "./windows.ts";
import { findWipes } from "./wipes.ts";

export interface Scan {
  transitions: ShotBoundary[];
  moments: Measurement[];
}

/** Samples are searched a stretch at a time and then dropped, which keeps memory flat and the server responsive. */
const STRETCH_SECONDS = 6;

/** How far beyond a stretch the detectors may look. */
const MARGIN_SECONDS = 4;

/** Finds a source's transitions, and measures its picture a few times a second. `folder` is a scratch folder. */
export async function scan(source: Source, folder: string, task: Task): Promise<Scan> {
  const scanArea = (area: ActiveArea): Promise<Scan> =>
    search(source, new SampleReader(source, folder, task.signal, area), "same view", task);
  const whole = await scanArea(NO_BARS);
  const area = areaToCropTo(whole.moments.flatMap(({ blank, activeArea }) => (blank ? [] : activeArea)));
  return area ? scanArea(area) : whole;
}

async function search(source: Source, decoder: SampleReader, skipping: Skipping, task: Task): Promise<Scan> {
  const fps = fpsOf(source.rate);
  const margin = MARGIN_SECONDS * fps;
  const found: Scan = { transitions: [], moments: [] };
  let hasJump = false;
  // Keyframes and frame sizes hardly show a jump cut, but a video that has one has more.
  const mustStartOver = (): boolean => hasJump && decoder.skipsChanges && skipping === "same view";
  let samples: Sample[] = [];
  let searched = 0;

  const searchUpTo = async (to: number, end: number): Promise<void> => {
    const stretch = { from: searched, to };
    let candidates = candidatesIn(samples, fps);
    const suspects = candidates.filter(
      ({ strength, after }) => strength >= SUSPECT_STRENGTH && after.frame >= searched,
    );
    const skipped = await decoder.fill(
      suspects.map(({ before, after }) => ({ from: before.frame, to: after.frame })),
    );
    if (skipped.length > 0) {
      samples = [...samples, ...skipped].sort((a, b) => a.frame - b.frame);
      candidates = candidatesIn(samples, fps);
    }
    const steps = candidates.filter(({ strength }) => strength >= 1);
    hasJump ||= steps.some(({ before, after }) => holds(stretch, after.frame) && isSameView(before, after));
    const cuts = steps.map(({ after }) => cutBefore(after.frame));
    const { inPans, hiddenCuts } = findFlashes(samples, fps);
    const transitions = [...cuts, ...findFades(samples, end, fps)].filter(
      ({ at }) => !inPans.some((flash) => holds(flash, at)),
    );
    transitions.push(...clearOf(transitions, hiddenCuts));
    const taken = (): Range[] => [...transitions, ...inPans];
    const windows = windowsIn(samples, { from: searched - margin / 3, to: to + margin / 3 }, fps);
    transitions.push(...findPushes(samples, taken(), fps));
    transitions.push(...findDissolves(samples, windows, taken()));
    transitions.push(...findWipes(samples, windows, taken(), fps));
    found.transitions.push(...transitions.filter(({ at }) => holds(stretch, at)));
    found.moments.push(...measurementsOf(samples, stretch, transitions, fps));
    // The last sample before the margin is kept, as it may be a frame that is still on screen.
    samples = samples.slice(
      Math.max(
        0,
        samples.findLastIndex(({ frame }) => frame < to - margin),
      ),
    );
    searched = to;
  };

  for await (const sample of decoder.skim(skipping)) {
    samples.push(sample);
    task.report(sample.frame / source.frames, "finding shots");
    const settled = Math.floor(sample.frame - margin);
    if (settled - searched >= STRETCH_SECONDS * fps) await searchUpTo(settled, sample.frame + 1);
    if (mustStartOver()) break;
  }
  if (!mustStartOver()) await searchUpTo(Infinity, source.frames);
  return mustStartOver() ? search(source, decoder, "unchanged", task) : found;
}

/** The steps that may be a cut of either kind, in order. */
function candidatesIn(samples: readonly Sample[], fps: number): CutCandidate[] {
  const plain = findCutCandidates(samples, fps);
  const sure = plain.filter(({ strength }) => strength >= 1);
  return [...plain, ...findJumpCandidates(samples, sure, fps)].sort((a, b) => a.after.frame - b.after.frame);
}
