import { closest, distance } from "fastest-levenshtein";

/** A sentence for someone who typed an unknown name: the nearest known one, or else all of them. */
export function suggest(typed: string, known: readonly string[]): string {
  const lower = typed.toLowerCase();
  const nearest = closest(lower, known);
  const related = known.find(
    (name) => lower.length > 2 && name.length > 2 && (name.includes(lower) || lower.includes(name)),
  );
  const guess = nearest && distance(lower, nearest) <= Math.max(1, lower.length / 3) ? nearest : related;
  return guess ? `Did you mean "${guess}"?` : `Use one of: ${known.join(", ")}.`;
}
