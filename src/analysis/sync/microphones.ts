import { clamp } from "../../core/numbers.ts";
import { overlap, type Range, united, without } from "../../core/time.ts";
import { UNUSED_CHANNEL } from "../../media/channel-mix.ts";
import { contrastOf, type FileLevels, toDecibels } from "./levels.ts";

/** A file whose sound is used. Its fields are those of a `Microphone`, with `plays` in steps. */
export interface ChosenMicrophone {
  readonly levels: FileLevels;
  readonly plays: readonly Range[];
  readonly sensitivity: number;
  isolation: number;
  /** Whether it hears one voice better than another microphone does, and so tells who speaks. */
  isPersonal: boolean;
}

/** In decibels. Below the least, two microphones hear the same. The usual is for one whose own is not known. */
const ISOLATION = { least: 4.5, leastIfNamed: 3, usual: 12, most: 30 };
/** More would make a voice of a camera's hiss. */
const MOST_GAIN = 10;
/** In decibels: a file whose loud moments are nearer to its background holds no usable voice. */
const LEAST_RANGE = 10;
/** In steps. A shorter gap in the better microphones is not worth a change of sound. */
const SHORTEST_FILL = 2;

/**
 * Chooses what is heard. The best file always plays. Another file joins it if it hears somebody better, and
 * otherwise fills in where nothing better runs.
 */
export function chooseMicrophones(all: readonly FileLevels[]): ChosenMicrophone[] {
  const chosen: ChosenMicrophone[] = [];
  for (const levels of all.toSorted(bestFirst)) {
    const covered = united(
      levels,
      chosen.flatMap(({ plays }) => plays),
    );
    const barred = chosen.filter((other) => standsInFor(other.levels, levels)).flatMap(({ plays }) => plays);
    const open = without(levels, barred);
    const beside = covered.flatMap((part) => without(part, barred));
    const others = loudestOf(chosen, levels.power.length);
    const contrast = contrastOf(levels.power, others, beside.length > 0 ? beside : covered);
    const isNamed = levels.speaker !== null;
    const least = isNamed ? ISOLATION.leastIfNamed : ISOLATION.least;
    const isDistinct = beside.length > 0 && contrast !== undefined && contrast.isolation >= least;
    // Somebody who was given a microphone is heard, however little they say.
    const isPersonal = isDistinct || (beside.length > 0 && levels.isRecorder && isNamed);
    const plays = (isPersonal ? open : without(levels, covered)).filter(
      ({ from, to }) => to - from >= SHORTEST_FILL,
    );
    if (plays.length === 0 && chosen.length > 0) continue;
    const [best] = chosen;
    const isolation = isDistinct ? Math.min(contrast.isolation, ISOLATION.most) : ISOLATION.usual;
    // If they say next to nothing, what was compared is their microphone's bleed.
    const bleed = isPersonal && !isDistinct ? isolation : 0;
    const sensitivity = contrast
      ? contrast.middle + bleed
      : toDecibels(levels.loud / (best?.levels ?? levels).loud);
    for (const other of isPersonal ? chosen : []) {
      if (other.isPersonal || !other.plays.some((part) => beside.some((own) => overlap(own, part)))) continue;
      Object.assign(other, { isPersonal, isolation });
    }
    chosen.push({ levels, plays, sensitivity, isolation, isPersonal });
  }
  return chosen;
}

/** What makes a microphone as sensitive as the most sensitive one, as far as that does not make it clip. */
export function gainOf({ sensitivity, levels }: ChosenMicrophone, all: readonly ChosenMicrophone[]): number {
  const personal = all.filter(({ isPersonal }) => isPersonal);
  const target = personal.length > 0 ? Math.max(...personal.map((other) => other.sensitivity)) : 0;
  return Math.min(10 ** ((target - sensitivity) / 20), clamp(1 / levels.peak, 1, MOST_GAIN));
}

/** Those of a file's channels on which somebody may speak. A file that is one microphone stands for itself. */
export function microphonesIn(levels: FileLevels): FileLevels[] {
  const faintest = UNUSED_CHANNEL * Math.max(...levels.channels.map(({ loud }) => loud));
  const isUsed = (own: FileLevels): boolean =>
    own.speaker !== null || (own.loud > faintest && rangeOf(own) >= LEAST_RANGE);
  return levels.channels.length > 0 ? levels.channels.filter(isUsed) : [levels];
}

function rangeOf({ loud, noise }: FileLevels): number {
  return toDecibels(loud / noise);
}

/** People's own recorders, other recorders, then cameras, each by how clean they are. A recorder of only noise ranks as a camera. */
function bestFirst(a: FileLevels, b: FileLevels): number {
  const merit = (levels: FileLevels): number => {
    const range = rangeOf(levels);
    const isNamed = levels.speaker !== null || levels.channels.length > 0;
    const rank = range < LEAST_RANGE || !levels.isRecorder ? 0 : isNamed ? 2 : 1;
    return 100 * rank + range;
  };
  return merit(b) - merit(a);
}

/** Whether a file has nothing to add to a better one: that is the same person's, or a recorder for everybody. */
function standsInFor(better: FileLevels, worse: FileLevels): boolean {
  const [own, other] = [worse.speaker, better.speaker];
  if (own !== null && own === other) return true;
  return better.isRecorder && !worse.isRecorder && (own === null || other === null);
}

/** At each step, the greatest power among some microphones, with their sensitivities taken off. */
export function loudestOf(microphones: readonly ChosenMicrophone[], steps: number): Float32Array {
  const loudest = new Float32Array(steps);
  for (const { levels, plays, sensitivity } of microphones) {
    const weight = 10 ** (-sensitivity / 10);
    for (const { from, to } of plays)
      for (let step = from; step < to; step++)
        loudest[step] = Math.max(loudest[step] ?? 0, weight * (levels.power[step] ?? 0));
  }
  return loudest;
}
