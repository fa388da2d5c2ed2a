import { join } from "node:path";
import { chainText, filter, toRgb } from "../../media/filter.ts";
import { localInput } from "../../media/inputs.ts";
import { runFfmpeg } from "../../media/run.ts";
import { defineCodec } from "./codec.ts";
import { MASTER } from "./shared.ts";

export const gif = defineCodec({
  name: "gif",
  containers: ["gif"],
  defaultFor: ["gif"],
  hasSound: false,
  takesBitrate: false,
  // Browsers slow down a GIF whose frames last less than 20 ms.
  highestFps: 50,
  copies: true,
  encoding: () => MASTER,
  // Choosing the palette in a pass of its own keeps the frames out of memory.
  async convert({ container }, { input, folder, signal }) {
    const palette = join(folder, "palette.png");
    const rgb = toRgb("bgra");
    const choose = chainText([...rgb, filter("palettegen")]);
    await runFfmpeg([...input, "-vf", choose, "-update", "1", `file:${palette}`], { signal });
    // An ordered dither does not flicker where the picture is still, which keeps the file small.
    const use = filter("paletteuse", { dither: "bayer", bayer_scale: 4, diff_mode: "rectangle" });
    const graph = `[0:v]${chainText(rgb)}[rgb];[rgb][1:v]${chainText([use])}`;
    return [...localInput(palette, "image2,png_pipe"), "-filter_complex", graph, "-f", container];
  },
});
