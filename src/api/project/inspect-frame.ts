import { flatten } from "../../compose/fit.ts";
import { sourceStrip } from "../../compose/source-strip.ts";
import type { Strip } from "../../compose/strip.ts";
import { BUDGET } from "../../core/budget.ts";
import { Findings } from "../../core/findings.ts";
import { within } from "../../core/geometry.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { type Task, unwatched } from "../../core/task.ts";
import { shownSeconds, toFrames } from "../../core/time.ts";
import { loadSharp } from "../../media/image-file.ts";
import { isStill, pictureOf } from "../../media/source.ts";
import { pixelsOf } from "../../render/contact-sheet.ts";
import type { Illustrated } from "../scenes.ts";
import type { Session } from "../session.ts";
import { MediaPool } from "./media-pool.ts";

export interface FrameView extends Illustrated {
  /** Of the frame that is shown. */
  time: number;
  /** Before it was shrunk for the reply. */
  width: number;
  height: number;
  warnings: Problem[];
}

const JPEG_QUALITY = 85;

/** One frame of the timeline as it will be exported, or of an asset. */
export async function inspectFrame(
  session: Session,
  { time, asset_id }: { time: number; asset_id?: string | undefined },
  task: Task = unwatched(),
): Promise<FrameView> {
  const pool = new MediaPool(session.library(task));
  const findings = new Findings();
  const strip = await (asset_id === undefined
    ? timelineStrip(pool, findings)
    : assetStrip(pool, asset_id, time));
  const asked = toFrames(time, strip.rate);
  if (asked > strip.frames) {
    const limit = shownSeconds(strip.frames, strip.rate);
    const message = `time (${time}) is past the end, ${limit} s. Ask for an earlier frame.`;
    throw new Failure("time_out_of_range", message, { field: "time", value: time, limit });
  }
  const frame = Math.min(asked, strip.frames - 1);
  const shown = shownSeconds(frame, strip.rate);
  const size = within(strip.size, BUDGET.imageSide);
  const [pixels, sharp] = await Promise.all([
    pixelsOf(session.runtime, strip, frame, size, task.signal),
    loadSharp(),
  ]);
  const jpeg = await sharp(pixels, { raw: { ...size, channels: 3 } })
    .jpeg({ quality: JPEG_QUALITY })
    .toBuffer();
  const images = [{ label: `${asset_id ?? "timeline"} at ${shown} s:`, data: jpeg.toString("base64") }];
  return { time: shown, ...strip.size, warnings: findings.warnings, images };
}

async function timelineStrip(pool: MediaPool, findings: Findings): Promise<Strip> {
  const { timeline } = pool.library.shelves.project.history.current();
  // Ducking would wait for a transcript, and no frame depends on it.
  const programme = await pool.programme({ ...timeline, music: undefined }, findings);
  if (programme) return programme.strip;
  const { code = "", message = "", ...facts } = findings.errors[0] ?? {};
  throw new Failure(code, message, facts);
}

async function assetStrip(pool: MediaPool, id: string, time: number): Promise<Strip> {
  const source = await pool.source(id);
  pictureOf(source);
  return flatten(
    sourceStrip(source, { from: 0, to: isStill(source) ? toFrames(time, source.rate) + 1 : source.frames }),
  );
}
