import { lengthOf, overlap, without } from "../core/time.ts";
import { butted, type Cut, dissolveOf, trimmed } from "./cut.ts";

/** Lays out the cuts of one track's clips. Sound that overlaps without a transition spills onto further lanes. */
export function lanesOf(clips: readonly (readonly Cut[])[], kind: "video" | "audio"): Cut[][] {
  const lanes: Cut[][] = [];
  let latest: Cut[] = [];
  for (const cuts of clips) {
    const [first] = cuts;
    if (!first) continue;
    const transition = first.clip?.transition;
    if (transition && endOf(latest) > first.from) {
      takeOver(latest, cuts, kind === "video" || transition.audio);
      continue;
    }
    latest = lanes.find((lane) => endOf(lane) <= first.from) ?? [];
    if (latest.length === 0) lanes.push(latest);
    latest.push(...cuts);
  }
  return lanes;
}

function endOf(lane: readonly Cut[]): number {
  return lane.at(-1)?.to ?? 0;
}

/** A dissolve joins just two cuts, so where either clip jumps in mid-transition it joins the middle two. */
function takeOver(lane: Cut[], cuts: readonly Cut[], dissolves: boolean): void {
  const end = Math.min(endOf(lane), endOf(cuts));
  const middle = Math.floor(((cuts[0]?.from ?? 0) + end) / 2);
  lane.length = lane.findLastIndex(({ from, dissolve }) => from + dissolve <= middle) + 1;
  const outgoing = lane.pop();
  const [incoming, ...rest] = cuts.filter(({ to }) => to > middle);
  const shared = outgoing && incoming && overlap({ ...outgoing, from: dissolveOf(outgoing).to }, incoming);
  const { from, to } = dissolves && shared ? shared : { from: middle, to: middle };
  const sides = [
    outgoing && { ...outgoing, to: Math.min(outgoing.to, to) },
    incoming && {
      ...trimmed(incoming, { ...incoming, from: Math.max(incoming.from, from) }),
      dissolve: to - from,
    },
  ];
  lane.push(...sides.filter((cut) => cut !== undefined).filter((cut) => lengthOf(cut) > 0), ...rest);
}

/** One lane in which `above` replaces what lies below it. A dissolve that it touches becomes a cut. */
export function overwritten(below: readonly Cut[], above: readonly Cut[]): Cut[] {
  const touched = (cut: Cut): boolean => above.some((over) => overlap(over, dissolveOf(cut)));
  const left = below.flatMap((cut, index) => {
    const next = below[index + 1];
    const ended = next && touched(next) ? { ...cut, to: butted(cut, next).to } : cut;
    const plain = touched(cut) ? { ...butted(ended, undefined), dissolve: 0 } : ended;
    return without(plain, above).map((part) => trimmed(plain, part));
  });
  return [...left, ...above].sort((a, b) => a.from - b.from);
}
