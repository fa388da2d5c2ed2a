import { writeFile } from "node:fs/promises";
import { parse } from "node:path";
import { fit } from "../compose/fit.ts";
import type { Strip } from "../compose/strip.ts";
import type { Findings } from "../core/findings.ts";
import { completeSize, nearestEven } from "../core/geometry.ts";
import type { Task } from "../core/task.ts";
import type { Prediction } from "../edit/prediction.ts";
import { predict } from "../edit/prediction.ts";
import type { Programme } from "../edit/programme.ts";
import { withinLimits } from "../operations/apply.ts";
import { atCodecRate, type Codec, renderAs } from "../render/codecs/index.ts";
import type { Quality } from "../render/encoding.ts";
import type { RenderReport } from "../render/report.ts";
import { reportOn } from "../render/report.ts";
import type { Choice } from "./formats.ts";
import { readBitrate } from "./formats.ts";
import type { InterchangeFormat } from "./index.ts";
import { writeInterchange } from "./index.ts";

export interface VideoOptions {
  width?: number | undefined;
  height?: number | undefined;
  /** Such as "8M". */
  bitrate?: string | undefined;
  quality?: Quality | undefined;
}

/** An export that has been checked. */
export interface Export<Result = object> {
  readonly frames: number;
  /** Writes the file, and says what it came to. Its warnings go to the findings that it was checked with. */
  write(path: string, task: Task): Promise<Result>;
}

export function videoExport(
  programme: Programme,
  { format, codec }: Choice & { codec: Codec },
  options: VideoOptions,
  findings: Findings,
): Export<Prediction & RenderReport & { codec: string }> {
  const { quality = programme.edit.output.quality ?? "standard" } = options;
  const bitrate = options.bitrate === undefined ? undefined : readBitrate(options.bitrate);
  if (!codec.takesBitrate) warnOfUnused(codec.name, { bitrate }, findings);
  const strip = delivered(programme, options, codec);
  const loudness = codec.hasSound ? programme.edit.output.loudness : undefined;
  const target = { quality, bitrate, container: format };
  return {
    frames: strip.frames,
    async write(path, task) {
      const rendered = await renderAs(
        programme.composer.context.runtime,
        codec,
        target,
        { strip, loudness, path },
        task,
      );
      return { ...predict(strip), codec: codec.name, ...reportOn(rendered, strip, loudness, findings) };
    },
  };
}

/** A file for another editor, or subtitles. It calls the edit by the name of `finalPath`. */
export function textExport(
  programme: Programme,
  { format, finalPath }: { format: InterchangeFormat; finalPath: string },
  { width, height, bitrate, quality }: VideoOptions,
  findings: Findings,
): Export {
  warnOfUnused(format, { width, height, bitrate, quality }, findings);
  return {
    frames: programme.strip.frames,
    async write(path, task) {
      task.report(0, "writing");
      const { text, warnings } = await writeInterchange(format, programme, parse(finalPath).name);
      findings.warnings.push(...warnings);
      await writeFile(path, text);
      return predict(programme.strip);
    },
  };
}

/** The finished programme, scaled as a whole, so that text keeps its share of the frame. */
function delivered({ strip, edit }: Programme, { width, height }: VideoOptions, codec: Codec): Strip {
  const asked = { width: width && nearestEven(width), height: height && nearestEven(height) };
  const sized = withinLimits(fit(strip, completeSize(asked, strip.size), edit.output.fit));
  return atCodecRate(sized, codec);
}

function warnOfUnused(kind: string, options: Record<string, unknown>, findings: Findings): void {
  for (const [field, value] of Object.entries(options)) {
    if (value !== undefined)
      findings.warn("option_unused", `${field} has no meaning for ${kind}, so it is not used.`, {
        field,
        value,
      });
  }
}
