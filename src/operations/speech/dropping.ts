import { type Range, without } from "../../core/time.ts";
import { keeping } from "../../core/time-map.ts";
import { retime } from "../strip/retime.ts";
import { type Strip, wholeOf } from "../strip/strip.ts";

/** A strip without some of its frames. */
export function dropping(strip: Strip, dropped: readonly Range[]): Strip {
  return dropped.length === 0 ? strip : retime(strip, keeping(without(wholeOf(strip), dropped)));
}
