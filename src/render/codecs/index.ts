import { join } from "node:path";
import { Failure } from "../../core/problem.ts";
import { divide, type Task } from "../../core/task.ts";
import { chainText, filter, toRgb } from "../../media/filter.ts";
import { localInput } from "../../media/inputs.ts";
import { runFfmpeg } from "../../media/run.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import {
  BT709_TAGS,
  type Encoding,
  h264,
  hevc,
  master,
  NO_METADATA,
  prores,
  type Target,
} from "../encoding.ts";
import { type Rendered, type RenderRequest, render } from "../render.ts";

export const CODECS = ["h264", "hevc", "vp9", "prores", "gif"] as const;
export type Codec = (typeof CODECS)[number];

interface Recipe {
  encoding(target: Target): Encoding;
  /** For a codec that takes the programme whole: its arguments, after the rendered file's. */
  convert?(
    target: Target,
    scratch: { input: string[]; folder: string; signal: AbortSignal },
  ): Promise<string[]>;
}

const VP9 = {
  draft: { speed: ["-deadline", "realtime", "-cpu-used", "8"], crf: "38" },
  standard: { speed: ["-deadline", "realtime", "-cpu-used", "6"], crf: "28" },
  high: { speed: ["-deadline", "good", "-cpu-used", "3"], crf: "24" },
};

const RECIPES: Record<Codec, Recipe> = {
  h264: { encoding: (target) => h264(target.quality, target) },
  hevc: { encoding: hevc },
  prores: { encoding: prores },
  vp9: {
    encoding: () => master(true),
    async convert({ quality, bitrate }) {
      const { speed, crf } = VP9[quality];
      const rate = bitrate ? ["-b:v", String(bitrate)] : ["-crf", crf, "-b:v", "0"];
      const sound = ["-c:a", "libopus", "-b:a", "160k"];
      return ["-c:v", "libvpx-vp9", ...speed, ...rate, "-row-mt", "1", ...BT709_TAGS, ...sound, "-f", "webm"];
    },
  },
  gif: {
    encoding: () => master(false),
    // Choosing the palette in a pass of its own keeps the frames out of memory.
    async convert(_, { input, folder, signal }) {
      const palette = join(folder, "palette.png");
      const rgb = toRgb("bgra");
      const choose = chainText([...rgb, filter("palettegen")]);
      await runFfmpeg([...input, "-vf", choose, "-update", "1", `file:${palette}`], { signal });
      // An ordered dither stands still where the picture does, which keeps the file small.
      const use = filter("paletteuse", { dither: "bayer", bayer_scale: 4, diff_mode: "rectangle" });
      const graph = `[0:v]${chainText(rgb)}[rgb];[rgb][1:v]${chainText([use])}`;
      return [...localInput(palette, "image2,png_pipe"), "-filter_complex", graph, "-f", "gif"];
    },
  },
};

/** Renders a strip to a file in any codec. */
export function renderAs(
  runtime: Runtime,
  codec: Codec,
  target: Target,
  request: Omit<RenderRequest, "encoding">,
  task: Task,
): Promise<Rendered> {
  const { convert } = RECIPES[codec];
  const encoding = RECIPES[codec].encoding(target);
  if (!convert) return render(runtime, { ...request, encoding }, task);
  const { signal } = task;
  const { frames } = request.strip;
  const part = divide(task, [1, 3]);
  return runtime.cache.withScratch(async (folder) => {
    const path = join(folder, "master.mov");
    const rendered = await render(runtime, { ...request, encoding, path }, part(0));
    const input = localInput(path, "mov");
    const written = await runtime.heavy(signal, async () => {
      const output = await convert(target, { input, folder, signal });
      const args = [...input, ...output, "-fps_mode", "passthrough", ...NO_METADATA, `file:${request.path}`];
      return runFfmpeg(args, { signal }, (done) => part(1).report(done / frames, "encoding"));
    });
    if (written === frames) return rendered;
    throw new Failure(
      "render_failed",
      `The export came out with ${written} of ${frames} frames, and was discarded.`,
    );
  });
}
