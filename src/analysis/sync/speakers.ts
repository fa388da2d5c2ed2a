import { groupBy } from "../../core/memo.ts";
import { mean, sum } from "../../core/numbers.ts";
import type { Turn } from "../../core/speakers.ts";
import { lengthOf, type Mutable, overlap, type Range } from "../../core/time.ts";
import { type FileLevels, STEPS_PER_SECOND, toDecibels } from "./levels.ts";
import { type ChosenMicrophone, chooseMicrophones, loudestOf, microphonesIn } from "./microphones.ts";

/** Who speaks when, and whose each file is. */
export interface MicrophoneSpeakers {
  readonly turns: Turn[];
  readonly owners: Map<FileLevels, string>;
}

/** A voice is this many times its microphone's noise, and at least this share of its loud moments. */
const VOICE = { overNoise: 4, ofLoud: 2e-3 };
/** The others' level falls by no more than this at each step, as their echo does. */
const ECHO = 0.25;
/** In steps. */
const LONGEST_PAUSE = 5;
const SHORTEST_TURN = 2;
/** A file is somebody's if it hears them this many decibels better than the microphones would have it. */
const NEARER = 3;

/** Tells the speakers apart by the microphones that are played or, if they share one, by their cameras' sound. */
export function findSpeakers(
  all: readonly FileLevels[],
  played: readonly ChosenMicrophone[],
): MicrophoneSpeakers {
  const personal = (chosen: readonly ChosenMicrophone[]): ChosenMicrophone[] =>
    chosen.filter(({ isPersonal }) => isPersonal);
  const cameras = all.filter(({ entry }) => entry.file.picture && entry.speaker !== null);
  const each = all.flatMap(microphonesIn);
  const own = personal(all.some(({ channels }) => channels.length > 0) ? chooseMicrophones(each) : played);
  const microphones = own.length > 1 ? own : personal(chooseMicrophones(cameras));
  const owners = ownersOf(microphones.toSorted((a, b) => each.indexOf(a.levels) - each.indexOf(b.levels)));
  const bySpeaker = groupBy(microphones, ({ levels }) => owners.get(levels) ?? "");
  const speech = new Map(
    [...bySpeaker].map(([speaker, theirs]) => {
      const others = loudestOf(
        microphones.filter((other) => !theirs.includes(other)),
        all[0]?.power.length ?? 0,
      );
      return [speaker, theirs.flatMap((microphone) => speechIn(microphone, others))];
    }),
  );
  if ([...speech.values()].filter(({ length }) => length > 0).length < 2)
    return { turns: [], owners: new Map() };
  const leadsOf = (levels: FileLevels): Map<string, number> => leadsIn(levels, microphones, speech);
  // Once the user has named any camera, those without a name are wide shots.
  const unowned = cameras.length > 0 ? [] : each.filter((other) => !owners.has(other));
  for (const levels of unowned) {
    const nearest = clearlyFirst(leadsOf(levels));
    if (nearest) owners.set(levels, nearest);
  }
  const unnamed = all.flatMap(({ channels }) => channels.filter(({ speaker }) => speaker === null));
  const names = namesFromCameras(
    unnamed.flatMap((levels) => owners.get(levels) ?? []),
    cameras,
    leadsOf,
  );
  for (const [levels, id] of owners) owners.set(levels, names.get(id) ?? id);
  const turns = [...speech].flatMap(([speaker, ranges]) =>
    ranges.map(({ from, to }) => ({
      speaker: names.get(speaker) ?? speaker,
      start: from / STEPS_PER_SECOND,
      end: to / STEPS_PER_SECOND,
    })),
  );
  return { turns: turns.sort((a, b) => a.start - b.start), owners };
}

/** Microphones without a name are numbered. One that starts after another has stopped takes its number. */
function ownersOf(microphones: readonly ChosenMicrophone[]): Map<FileLevels, string> {
  const owners = new Map<FileLevels, string>();
  for (const { levels } of microphones) {
    const taken = microphones
      .filter((other) => other.levels.speaker !== null || overlap(other.levels, levels))
      .map((other) => other.levels.speaker ?? owners.get(other.levels));
    let number = 1;
    while (taken.includes(`S${number}`)) number++;
    owners.set(levels, levels.speaker ?? `S${number}`);
  }
  return owners;
}

/** The steps in which a microphone hears more than the others' bleed, with short pauses filled. */
function speechIn(
  { levels, plays, sensitivity, isolation }: ChosenMicrophone,
  others: Float32Array,
): Range[] {
  const least = Math.max(VOICE.overNoise * levels.noise, VOICE.ofLoud * levels.loud);
  // Its own voice is 2 x `isolation` above its bleed, and in crosstalk it is somewhere between.
  const bleed = 10 ** ((sensitivity - Math.max(0, isolation / 2 - 2)) / 10);
  const runs: (Mutable<Range> & { steps: number })[] = [];
  for (const { from, to } of plays) {
    let echo = 0;
    for (let step = from; step < to; step++) {
      echo = Math.max(others[step] ?? 0, ECHO * echo);
      if ((levels.power[step] ?? 0) <= Math.max(least, bleed * echo)) continue;
      const last = runs.at(-1);
      if (last && step - last.to <= LONGEST_PAUSE)
        Object.assign(last, { to: step + 1, steps: last.steps + 1 });
      else runs.push({ from: step, to: step + 1, steps: 1 });
    }
  }
  return runs.filter((run) => run.steps >= Math.max(SHORTEST_TURN, lengthOf(run) / 3));
}

/** Names for the numbered speakers of some channels: each is the person whose camera hears them best. */
function namesFromCameras(
  ids: readonly string[],
  cameras: readonly FileLevels[],
  leadsOf: (camera: FileLevels) => Map<string, number>,
): Map<string, string> {
  const leads = cameras.map(leadsOf);
  // Beside several cameras, a voice that carries well to all of them is near to none.
  const usual = (id: string): number =>
    leads.length > 1 ? mean(leads.flatMap((own) => own.get(id) ?? [])) : 0;
  const names = new Map<string, string>();
  for (const [index, { entry }] of cameras.entries()) {
    const own = [...(leads[index] ?? [])];
    const margin = leads.length > 1 ? NEARER / 2 : NEARER;
    const id = clearlyFirst(new Map(own.map(([id, lead]) => [id, lead - usual(id)])), margin);
    const isTaken = own.some(([other]) => (names.get(other) ?? other) === entry.speaker);
    if (id && entry.speaker && !isTaken && ids.includes(id) && !names.has(id)) names.set(id, entry.speaker);
  }
  return names;
}

/** The speaker whose lead is the greatest by a margin. */
function clearlyFirst(leads: ReadonlyMap<string, number>, margin = NEARER): string | undefined {
  const [first, second] = [...leads].sort(([, a], [, b]) => b - a);
  return first && second && first[1] - second[1] >= margin ? first[0] : undefined;
}

/** For each speaker whom a file hears: by how many decibels it is then louder than their microphone. */
function leadsIn(
  levels: FileLevels,
  microphones: readonly ChosenMicrophone[],
  speech: ReadonlyMap<string, readonly Range[]>,
): Map<string, number> {
  const nearest = loudestOf(microphones, levels.power.length);
  const leads = [...speech].map(([speaker, turns]) => {
    const heard = turns.flatMap((turn) => overlap(turn, levels) ?? []);
    const energy = (power: Float32Array, noise: number): number =>
      sum(heard.map((part) => sum(power.subarray(part.from, part.to)) - noise * lengthOf(part)));
    return [speaker, toDecibels(energy(levels.power, levels.noise) / energy(nearest, 0))] as const;
  });
  return new Map(leads.filter(([, lead]) => Number.isFinite(lead)));
}
