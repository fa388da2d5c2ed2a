import { join } from "node:path";
import { Failure } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { lengthOf, overlap, type Range, shift, shownSeconds } from "../core/time.ts";
import { findBinaries } from "../media/binaries.ts";
import { filter, SQUARE_PIXELS, TAG_BT709 } from "../media/filter.ts";
import { Graph } from "../media/graph.ts";
import { runFfmpeg } from "../media/run.ts";
import { readBlack, WATCH_FOR_BLACK } from "./black.ts";
import { BT709_TAGS, clockOf, NO_METADATA } from "./encoding.ts";
import type { Piece, Rendering } from "./piece.ts";

/** Side data such as closed captions, a rotation or HDR levels would otherwise reach the output. */
const FINISH = [filter("sidedata", { mode: "delete" }), SQUARE_PIXELS, TAG_BT709, ...WATCH_FOR_BLACK];

/** Encodes a span with one filtergraph, unless the cache has the same graph's result. */
export async function encodeSpan(
  { strip, runtime: { cache, heavy }, folder }: Rendering,
  span: Range,
  { codec, threads }: { codec: readonly string[]; threads: number },
  task: Task,
): Promise<Piece> {
  const frames = lengthOf(span);
  const graph = new Graph();
  const program = graph.finish(graph.chain(await strip.picture(graph, span, strip.size), ...FINISH));
  const clock = ["-video_track_timescale", String(clockOf(strip.rate).timescale)];
  const output = [...codec, ...BT709_TAGS, ...clock, ...NO_METADATA, "-f", "mov"];
  const path = join(folder, `${span.from}.mov`);
  const key = ["span", (await findBinaries()).version, program.identity, output];
  const { value: black, stored } = await cache.rememberFile(key, path, () =>
    heavy(task.signal, () =>
      cache.withScratch(async (cwd) => {
        const args = [
          ...(await program.prepare(cwd, threads)),
          "-threads",
          String(threads),
          ...output,
          `file:${path}`,
        ];
        const written = await runFfmpeg(args, { signal: task.signal, cwd }, (done) =>
          task.report(done / frames, "encoding"),
        );
        if (written !== frames) throw damaged(strip, span, written);
        return readBlack(cwd, frames);
      }),
    ),
  );
  task.report(1);
  return {
    ...span,
    path,
    origin: stored ? "cached" : "encoded",
    black: black.map((range) => shift(range, span.from)),
  };
}

function damaged(strip: Rendering["strip"], span: Range, written: number): Failure {
  const paths = new Set(
    strip
      .seen()
      .filter((passage) => overlap(passage, span))
      .map(({ source }) => source.path),
  );
  const message =
    `Only ${written} of ${lengthOf(span)} frames could be decoded at ${shownSeconds(span.from, strip.rate)} s. ` +
    `Is ${[...paths].join(" or ")} damaged there?`;
  return new Failure("source_unreadable", message, { value: [...paths] });
}
