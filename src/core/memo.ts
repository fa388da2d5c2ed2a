/** Calls `make` on first use only. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** The entry under `key`, made and stored if there is none. */
export function memo<K, V>(
  entries: { get(key: K): V | undefined; set(key: K, entry: V): unknown },
  key: K,
  make: () => NoInfer<V>,
): V {
  const known = entries.get(key);
  if (known !== undefined) return known;
  const made = make();
  entries.set(key, made);
  return made;
}

/** Items by their key, in order of first appearance. `Map.groupBy` needs Node 21. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) memo(groups, keyOf(item), () => []).push(item);
  return groups;
}
