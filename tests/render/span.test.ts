import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { lengthOf, toFrames, toSeconds } from "../../src/core/time.ts";
import { h264 } from "../../src/render/codecs/h264.ts";
import { planSpans } from "../../src/render/plan-spans.ts";
import { runSpan } from "../../src/render/run-span.ts";
import { describeSpan } from "../../src/render/span.ts";
import { connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { countFrom, frameNumbers, make, numberedClip } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { stripOf } from "../support/strips.ts";

it("a span survives JSON, and another runtime makes the same file of it", async () => {
  const logo = await make("logo.png", "-f lavfi -i testsrc2=s=40x30 -frames:v 1");
  const strip = await stripOf(await numberedClip({ seconds: 1 }), [
    { op: "text_overlay", text: "Hello", font_size: 16, window: { start: 0.4 } },
    { op: "image_overlay", source: logo, window: { start: 0.8 } },
    { op: "kaleidoscope", window: { start: 0.9 } },
  ]);
  const settings = { codec: h264.encoding({ container: "mp4", quality: "draft" }).video(), threads: 1 };
  const span = await (await describeSpan(strip, { from: 5, to: 30 }, settings, [])).span();
  const sent = JSON.parse(JSON.stringify(span));
  expect(sent).toEqual(span);

  const [here, there] = [join(scratchFolder(), "a.mov"), join(scratchFolder(), "a.mov")];
  await runSpan(testRuntime(), span, here, unwatched());
  expect(await runSpan(testRuntime(), sent, there, unwatched())).toEqual({ black: [], damage: [] });
  expect(readFileSync(there).equals(readFileSync(here))).toBe(true);
  const numbers = await frameNumbers(there);
  expect([numbers.length, numbers.slice(0, 7)]).toEqual([25, countFrom(5, 7)]);
});

it("a take of over 8 s is shared by two spans, and none is longer than 20 s", async () => {
  const clip = await stripOf(await numberedClip({ seconds: 1 }));
  const lengthsFor = (seconds) => {
    const whole = { from: 0, to: toFrames(seconds, clip.rate) };
    const take = { ...clip, frames: whole.to, stretches: () => [whole] };
    return planSpans(take, [whole]).map((span) => toSeconds(lengthOf(span), clip.rate));
  };
  expect([8, 10, 40, 45].map(lengthsFor)).toEqual([[8], [5, 5], [20, 20], [15, 15, 15]]);
});

it("finds the black that an MPEG-2 file opens on, though its frames carry timecodes", async () => {
  const picture = "testsrc2=s=256x144:r=25:d=4,drawbox=c=black:t=fill:enable='lt(n,25)'";
  const source = await make("a.mpg", "-f lavfi -i", [picture], "-c:v mpeg2video -q:v 3");
  const { output } = await (await connect()).render({ segments: [{ source }] });
  expect(output.black).toEqual([{ start: 0, end: 1 }]);
});
