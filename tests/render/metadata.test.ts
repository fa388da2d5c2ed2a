import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { listChapters } from "../../src/interchange/chapters.ts";
import { runFfmpeg, runLines } from "../../src/media/run.ts";
import { metadataArguments } from "../../src/render/metadata.ts";
import { scratchFolder } from "../support/folders.ts";

test("any text comes back from a file as it was given", async () => {
  const pieces = ["\\", "=", ";", "#", "\n", "\r", "[CHAPTER]", "title=x", "'", "é", "字", "a", " "];
  const text = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 6 });
  const titles = [...fc.sample(text, { seed: 15, numRuns: 150 }), "C:\\", "\n[CHAPTER]\nSTART=0"];
  const chapters = titles.map((title, start) => ({ title, start, end: start + 1 }));
  const tags = { title: "ends in \\", artist: "a=b;c\n#d" };
  const [folder, signal] = [scratchFolder(), AbortSignal.timeout(60_000)];
  const { input, output } = await metadataArguments({ tags, chapters }, folder, 1);
  const path = join(folder, "out.mka");
  await runFfmpeg(["-f", "lavfi", "-i", "sine=d=1", ...input, ...output, "-c:a", "flac", path], { signal });
  let json = "";
  await runLines("ffprobe", ["-show_format", "-show_chapters", "-of", "json", path], { signal }, (line) => {
    json += line;
  });
  const found = JSON.parse(json);
  expect(found.chapters.map((chapter) => chapter.tags.title)).toEqual(titles);
  expect(found.format.tags).toMatchObject({ title: tags.title, ARTIST: tags.artist });
});

const chaptersAt = (...times) =>
  times.slice(1).map((end, index) => ({ title: `Part ${index + 1}`, start: times[index], end }));

test.each([
  [[0.4, 75.9, 3723, 4000], "00:00 Part 1\n01:15 Part 2\n1:02:03 Part 3", undefined],
  [[20, 40, 60], "00:00 Start\n00:20 Part 1\n00:40 Part 2", undefined],
  [[0, 30, 60], "00:00 Part 1\n00:30 Part 2", /only 2/],
  [[0, 30, 39.9, 60], "00:00 Part 1\n00:30 Part 2\n00:39 Part 3", /at 00:30 is shorter/],
])("chapters at %j are listed by YouTube's rules", (times, text, note) => {
  expect(listChapters(chaptersAt(...times))).toEqual({
    chapters_text: text,
    chapters_note: note && expect.stringMatching(note),
  });
});
