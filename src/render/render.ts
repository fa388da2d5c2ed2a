import { join } from "node:path";
import { type Strip, wholeOf } from "../compose/strip.ts";
import { sum } from "../core/numbers.ts";
import { divide, type Task, together } from "../core/task.ts";
import { lengthOf, type Range, without } from "../core/time.ts";
import { concurrencyLimit, HEAVY_CONCURRENCY } from "../runtime/concurrency.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { copyPieces, OWN_SET_ID, shareParameterSets } from "./copy/copy.ts";
import { encodeSpan } from "./encode-span.ts";
import type { Encoding } from "./encoding.ts";
import { joinPieces } from "./join.ts";
import type { Piece, Rendering } from "./piece.ts";
import { renderSoundtrack, type SoundReport } from "./sound/soundtrack.ts";
import { planSpans, threadShares } from "./spans.ts";

export interface RenderRequest {
  strip: Strip;
  /** In LUFS. */
  loudness: number | undefined;
  /** Where to write. The caller gives the file its final name. */
  path: string;
}

export interface Method {
  encoding: Encoding;
  /** Whether a source's untouched H.264 may be copied. */
  copies: boolean;
}

export interface Rendered {
  /** How many frames came about in each way. */
  frames: Record<Piece["origin"], number>;
  black: Range[];
  sound: SoundReport | undefined;
}

/** Renders a strip to a file. Picture and sound are made at the same time. */
export function render(
  runtime: Runtime,
  request: RenderRequest,
  method: Method,
  task: Task,
): Promise<Rendered> {
  const { strip, loudness, path } = request;
  const { encoding } = method;
  const part = divide(task, [90, 7, 3]);
  const work = async (folder: string): Promise<Rendered> => {
    task.report(0, "rendering");
    const rendering = { strip, runtime, folder };
    const soundtrack = encoding.audio && { strip, codec: encoding.audio, path: join(folder, "sound.mp4") };
    let pieces: Piece[] = [];
    let sound: SoundReport | undefined;
    await together(task.signal, [
      async (signal) => {
        pieces = await renderPicture(rendering, method, { ...part(0), signal });
      },
      async (signal) => {
        if (soundtrack)
          sound = await renderSoundtrack({ ...soundtrack, task: { ...part(1), signal } }, loudness);
      },
    ]);
    await joinPieces(rendering, pieces, soundtrack?.path, encoding, { path, signal: task.signal });
    const made = (origin: Piece["origin"]): number =>
      sum(pieces.filter((piece) => piece.origin === origin).map(lengthOf));
    const frames = { copied: made("copied"), cached: made("cached"), encoded: made("encoded") };
    return { frames, black: pieces.flatMap((piece) => piece.black), sound };
  };
  // Whole renders queue too, so that many at once neither fill the memory nor all finish last.
  return runtime.queue("renders", HEAVY_CONCURRENCY)(task.signal, () => runtime.cache.withScratch(work));
}

async function renderPicture(
  rendering: Rendering,
  { encoding, copies }: Method,
  task: Task,
): Promise<Piece[]> {
  const { strip } = rendering;
  const copied = copies ? await copyPieces(rendering, task.signal) : [];
  const spans = without(wholeOf(strip), copied).flatMap((rest) => planSpans(strip, rest));
  const threadsFor = threadShares(spans);
  const codec = encoding.video(copied.length > 0 ? OWN_SET_ID : 0);
  const part = divide(task, spans.map(lengthOf));
  // One more than can run, so that the next span's graph is ready, yet other jobs still get their turns.
  const nextSpan = concurrencyLimit(HEAVY_CONCURRENCY + 1);
  const encoded = await together(
    task.signal,
    spans.map(
      (span, index) => (signal) =>
        nextSpan(signal, () =>
          encodeSpan(rendering, span, { codec, threads: threadsFor[index] ?? 0 }, { ...part(index), signal }),
        ),
    ),
  );
  const pieces = [...copied, ...encoded].sort((a, b) => a.from - b.from);
  await shareParameterSets(pieces);
  return pieces;
}
