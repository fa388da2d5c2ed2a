import { areaOf, type Box } from "../../core/geometry.ts";
import { mean } from "../../core/numbers.ts";
import { lengthOf, type Range } from "../../core/time.ts";
import { SURE_FACE_SCORE } from "../../models/faces/index.ts";
import type { Look } from "./examine.ts";
import { type Track, tracksIn } from "./tracks.ts";

/** A part of a shot with one face to follow, or none. */
export interface Take extends Range {
  readonly face: Track | undefined;
}

export interface Casting {
  selection: "largest" | "centered" | "index";
  index: number;
  /** Whether to stay with a face that is gone, however long that lasts. */
  waits: boolean;
  fps: number;
}

/** A face may turn away for this long, and a face seen for less is passing by or a false alarm. */
const LOST_SECONDS = 2;
const GLIMPSE_SECONDS = 0.5;
const SHORTEST_TAKE_SECONDS = 2;
const SHORTEST_EMPTY_TAKE_SECONDS = 1;
/** Another face must be this much better for the camera to leave the one it has. */
const LOYALTY = 1.5;

/** Decides whom to follow through a shot. The takes tile it. */
export function takesIn(shot: Range, looks: readonly Look[], casting: Casting): Take[] {
  const { fps } = casting;
  const shortest = Math.min(GLIMPSE_SECONDS * fps, lengthOf(shot) / 3);
  const faces = tracksIn(shot, looks, { patience: LOST_SECONDS * fps, reach: 2 })
    .filter(
      (face) => lengthOf(face) >= shortest && face.sightings.some(({ score }) => score >= SURE_FACE_SCORE),
    )
    .map((face) => ({ face, merit: meritOf(face, casting) }));
  const takes: Take[] = [];
  for (let from = shot.from; from < shot.to; ) {
    const current = takes.at(-1)?.face;
    // A face about to be found counts already, so that a slow start does not go to the wrong one.
    const present = faces.filter(({ face }) => face.from <= from + shortest && face.to > from + shortest / 2);
    const face = choose(present, current, casting);
    const to = face ? Math.min(face.to, from + Math.ceil(SHORTEST_TAKE_SECONDS * fps)) : from + 1;
    extend(takes, { from, to, face });
    from = to;
  }
  return withoutGaps(takes, casting.waits ? Infinity : SHORTEST_EMPTY_TAKE_SECONDS * fps);
}

function meritOf({ sightings }: Track, { selection }: Casting): number {
  const centrality = ({ x, y, width, height }: Box): number =>
    1 / (0.1 + Math.hypot(x + width / 2 - 0.5, y + height / 2 - 0.5));
  return mean(sightings.map(selection === "centered" ? centrality : areaOf));
}

function choose(
  present: readonly { face: Track; merit: number }[],
  current: Track | undefined,
  { selection, index }: Casting,
): Track | undefined {
  const ranked = present.toSorted((a, b) => b.merit - a.merit);
  const wanted = ranked[selection === "index" ? index : 0] ?? ranked[0];
  const held = ranked.find(({ face }) => face === current);
  const isAsGood = held && wanted && Math.abs(Math.log(wanted.merit / held.merit)) < Math.log(LOYALTY);
  return isAsGood ? held.face : wanted?.face;
}

/** Gives each faceless take that is shorter than `frames` to the face before it, or else the one after. */
function withoutGaps(takes: readonly Take[], frames: number): Take[] {
  const joined: Take[] = [];
  for (const [index, take] of takes.entries()) {
    const neighbour = lengthOf(take) < frames ? (takes[index - 1] ?? takes[index + 1]) : undefined;
    extend(joined, { ...take, face: take.face ?? neighbour?.face });
  }
  return joined;
}

function extend(takes: Take[], next: Take): void {
  const last = takes.at(-1);
  if (last && last.face === next.face) takes[takes.length - 1] = { ...last, to: next.to };
  else takes.push(next);
}
