import { groupBy } from "../../src/core/memo.ts";
import type { Turn } from "../../src/core/speakers.ts";
import type { Word } from "../../src/core/speech.ts";

/** Of the words that are said while one person talks, how many have that person's label. Labels pair off one to one. */
export function speakerScore(words: readonly Word[], turns: readonly Turn[]) {
  const pairs = words.flatMap(({ start, end, speaker }) => {
    const middle = (start + end) / 2;
    const talking = new Set(
      turns.filter((turn) => turn.start <= middle && middle < turn.end).map((turn) => turn.speaker),
    );
    return talking.size === 1 ? { person: [...talking][0], label: speaker } : [];
  });
  const taken = new Set<string | undefined>([undefined]);
  let right = 0;
  const groups = [...groupBy(pairs, ({ person, label }) => `${person} ${label}`).values()];
  for (const group of groups.sort((a, b) => b.length - a.length)) {
    if (taken.has(group[0]?.person) || taken.has(group[0]?.label)) continue;
    taken.add(group[0]?.person).add(group[0]?.label);
    right += group.length;
  }
  const count = (name: "person" | "label") => new Set(pairs.map((pair) => pair[name])).size;
  return { right, words: pairs.length, people: count("person"), labels: count("label") };
}
