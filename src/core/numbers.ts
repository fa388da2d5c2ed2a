import quickselect from "quickselect";

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function roundTo(value: number, decimals: number): number {
  return Number(value.toFixed(decimals));
}

/** The value that `share` of the values lie below; 0 when there are none. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const copy = new Float64Array(values);
  const index = Math.min(Math.floor(copy.length * share), copy.length - 1);
  quickselect(copy as unknown as number[], index);
  return copy[index] ?? 0;
}

/** The index of the first item that passes a test which, once passed, holds for all later items. */
export function firstIndex<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const item = items[middle];
    if (item !== undefined && passes(item)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** 0 when there are no values. */
export function mean(values: ArrayLike<number> & Iterable<number>): number {
  return sum(values) / (values.length || 1);
}

export function decibels(power: number): number {
  return 10 * Math.log10(power + 1e-12);
}

export function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += (a[index] ?? 0) * (b[index] ?? 0);
  return total;
}

/** The vector of length 1 in the same direction. */
export function unitVector(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
