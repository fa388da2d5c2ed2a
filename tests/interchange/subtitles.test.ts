import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeInterchange } from "../../src/interchange/index.ts";
import { scratchFolder } from "../support/folders.ts";
import { ffmpeg } from "../support/media.ts";
import { clip, editOf } from "./edits.ts";

const source = await clip({ size: "640x360" });

const words = [
  { text: "first", start: 0.2, end: 0.6 },
  { text: " words.", start: 0.6, end: 1 },
  { text: " Dropped.", start: 1.5, end: 2 },
  { text: " Last.", start: 3.5, end: 3.9 },
];
const caption = (text, start, stop) => ({ op: "text_overlay", text, window: { start, stop } });

test("speech is timed on the finished programme", async () => {
  const edit = await editOf({ segments: [{ source, remove: [{ start: 1.2, end: 2.2 }] }] }, { words });
  expect(await writeInterchange("srt", edit)).toEqual({
    text: "1\n00:00:00,200 --> 00:00:01,300\nFirst words.\n\n2\n00:00:02,500 --> 00:00:03,000\nLast.\n\n",
    warnings: [],
  });
});

test("a long cue breaks into two even lines", async () => {
  const sentence = "this sentence is much too long for one line of a subtitle";
  const spoken = sentence
    .split(" ")
    .map((text, index) => ({ text: ` ${text}`, start: index / 4, end: (index + 1) / 4 }));
  const { text } = await writeInterchange("vtt", await editOf({ segments: [{ source }] }, { words: spoken }));
  expect(text).toContain("\nThis sentence is much too long\nfor one line of a subtitle\n");
});

test("a caption moves with the operations after it, and speech joins it when it is subtitled", async () => {
  const post_operations = [caption("Before", 1, 3), { op: "speed_change", speed: 2 }, caption("After", 1, 2)];
  const alone = await writeInterchange(
    "vtt",
    await editOf({ segments: [{ source }], post_operations }, { words }),
  );
  expect(alone.text).toBe(
    "WEBVTT\n\n00:00:00.500 --> 00:00:01.500\nBefore\n\n00:00:01.000 --> 00:00:02.000\nAfter\n\n",
  );
  expect(alone.warnings[0].message).toContain("add_subtitles");
  const plan = { segments: [{ source }], post_operations: [...post_operations, { op: "add_subtitles" }] };
  const { text } = await writeInterchange("vtt", await editOf(plan, { words }));
  expect(text).toMatch(/First words.*Before.*Dropped.*After.*Last/s);
});

test.each(["srt", "vtt"])(
  "in %s, text that looks like markup or a cue is read back as text",
  async (format) => {
    const typed = "<i>a</i> &amp; b\n\n00:00:02,000 --> 00:00:03,000\nc";
    const edit = await editOf({ segments: [{ source }], post_operations: [caption(typed, 0, 1)] });
    const path = join(scratchFolder(), `cues.${format}`);
    writeFileSync(path, (await writeInterchange(format, edit)).text);
    const events = String(await ffmpeg("-i", [path], "-f ass -")).match(/^Dialogue.*/gm);
    expect(events.map((event) => event.split(",,").at(-1).replaceAll("\u2060", "").trim())).toEqual([
      typed.replace(/\n+/g, "\\N"),
    ]);
  },
);

test("an empty file says why it is empty", async () => {
  const written = await writeInterchange("srt", await editOf({ segments: [{ source }] }));
  expect(written).toMatchObject({ text: "", warnings: [{ code: "no_speech" }] });
});
