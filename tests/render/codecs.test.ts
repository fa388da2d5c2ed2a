import { join } from "node:path";
import { expect, it } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { atCodecRate, CODECS, CONTAINERS, renderAs } from "../../src/render/codecs/index.ts";
import { scratchFolder } from "../support/folders.ts";
import { countFrom, ffprobe, frameNumbers, numberedClip } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { stripOf } from "../support/strips.ts";

const runtime = testRuntime();
const clip = await stripOf(await numberedClip({ seconds: 1, fps: "60", size: "128x72" }));

it.each(CONTAINERS)("%s has one default codec", (container) => {
  expect(CODECS.filter(({ defaultFor }) => defaultFor.includes(container))).toHaveLength(1);
});

it.each(CODECS.flatMap((codec) => codec.containers.map((container) => [codec.name, container, codec])))(
  "%s in %s is what the codec declares",
  async (name, container, codec) => {
    const path = join(scratchFolder(), `out.${container}`);
    const request = { strip: atCodecRate(clip, codec), loudness: undefined, path };
    const { frames } = await renderAs(runtime, codec, { container, quality: "draft" }, request, unwatched());
    const { video, audio } = await ffprobe(path);
    expect(video.codec_name).toBe(name);
    expect(Boolean(audio)).toBe(codec.hasSound);
    const isThinned = codec.highestFps < 60;
    expect(await frameNumbers(path)).toEqual(isThinned ? countFrom(0, 30, 2) : countFrom(0, 60));
    expect(frames.copied > 0).toBe(codec.copies && !isThinned);
  },
);
