// Statistics of the values within `reach` places of each value. Each takes the same time for any reach.

export function slidingMean(values: Float32Array, reach: number): Float32Array {
  const totals = new Float64Array(values.length + 1);
  for (let at = 0; at < values.length; at++) totals[at + 1] = (totals[at] ?? 0) + (values[at] ?? 0);
  return values.map((_, at) => {
    const from = Math.max(0, at - reach);
    const to = Math.min(values.length, at + reach + 1);
    return ((totals[to] ?? 0) - (totals[from] ?? 0)) / (to - from);
  });
}

export function slidingMax(values: Float32Array, reach: number): Float32Array {
  const result = new Float32Array(values.length);
  /** From `first` up to `end`: the places of the values that no later one has topped. */
  const candidates = new Int32Array(values.length);
  for (let at = 0, first = 0, end = 0; at < values.length + reach; at++) {
    const value = values[at];
    if (value !== undefined) {
      while (end > first && (values[candidates[end - 1] ?? 0] ?? 0) <= value) end--;
      candidates[end++] = at;
    }
    if ((candidates[first] ?? 0) < at - 2 * reach) first++;
    if (at >= reach) result[at - reach] = values[candidates[first] ?? 0] ?? 0;
  }
  return result;
}

export function slidingMin(values: Float32Array, reach: number): Float32Array {
  const negated = (some: Float32Array): Float32Array => some.map((value) => -value);
  return negated(slidingMax(negated(values), reach));
}

/** The values without their peaks that are shorter than twice `reach`. A lasting step up or down stays in place. */
export function slidingFloor(values: Float32Array, reach: number): Float32Array {
  return slidingMax(slidingMin(values, reach), reach);
}
