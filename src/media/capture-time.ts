/**
 * A clock that was never set counts from its system's epoch: year 0, 1601 on Windows, 1904 in QuickTime, 1970 in
 * Unix and 1980 on a memory card. A time zone can move that to the day before.
 */
const UNSET_CLOCK = /^(0\d{3}|160[01]|1903-12-31|1904|1969-12-31|1970|1979-12-31|1980-01-01)/;

/** The first of a file's ISO 8601 times that a working clock can have given. */
export function captureTime(times: readonly (string | undefined)[]): string | null {
  return times.find((time) => time && !UNSET_CLOCK.test(time) && !Number.isNaN(Date.parse(time))) ?? null;
}
