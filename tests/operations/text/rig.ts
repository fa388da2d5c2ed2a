import { retime } from "../../../src/compose/retime.ts";
import { unwatched } from "../../../src/core/task.ts";
import { keeping } from "../../../src/core/time-map.ts";
import { operationNamed } from "../../../src/operations/registry.ts";
import { framesIn, stripOf } from "../../support/strips.ts";

/** The first word starts at 0.2 s. Words part before a space, or at a bar. */
export const said = (text, seconds = 0.2) =>
  text
    .split(/(?= )|\|/)
    .map((word, n) => ({ text: word, start: 0.2 + seconds * n, end: 0.2 + seconds * (n + 1) }));

/** Applies an operation to a clip from the frame `from` on, with a runtime of the test's own. */
export async function applied(
  runtime,
  clip,
  spec,
  { words = [], language = "en", before = [], from = 0 } = {},
) {
  const [warnings, activities] = [[], []];
  const context = {
    runtime,
    task: { ...unwatched(), report: (_, activity) => activities.push(activity) },
    transcriptOf: async () => ({ language, words }),
    warn: (code, message, facts) => warnings.push({ code, message, ...facts }),
  };
  const whole = await stripOf(await clip, before);
  const input = from > 0 ? retime(whole, keeping([{ from, to: whole.frames }])) : whole;
  const strip = await operationNamed(spec.op).apply(input, spec, context);
  return { strip, warnings, activities };
}

export const frameOf = async (strip, n = 0) => (await framesIn(strip, { range: { from: n, to: n + 1 } }))[0];
