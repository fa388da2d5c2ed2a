import { retime } from "../../compose/retime.ts";
import { type Strip, wholeOf } from "../../compose/strip.ts";
import { type Range, without } from "../../core/time.ts";
import { keeping } from "../../core/time-map.ts";

/** A strip without some of its frames. */
export function dropping(strip: Strip, dropped: readonly Range[]): Strip {
  return dropped.length === 0 ? strip : retime(strip, keeping(without(wholeOf(strip), dropped)));
}
