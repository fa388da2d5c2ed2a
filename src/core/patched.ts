/**
 * A copy of an object with some fields set or added, for code that runs once for each clip. Node 20 takes eight
 * times as long over a spread that adds a field.
 */
export function patched<Base extends object, Fields extends object>(
  base: Base,
  fields: Fields,
): Omit<Base, keyof Fields> & Fields {
  return Object.assign({}, base, fields);
}
