import { expect, test } from "vitest";
import { writeInterchange } from "../../src/interchange/index.ts";
import { clip, editOf } from "./edits.ts";

const source = await clip({ seconds: 10 });

const words = [
  { text: "Hello", start: 0.2, end: 0.6, speaker: "S1" },
  { text: " there.", start: 0.6, end: 1, speaker: "S1" },
  { text: " Welcome.", start: 1.1, end: 1.5, speaker: "S1" },
  { text: " Dropped.", start: 2.2, end: 2.8, speaker: "S1" },
  { text: " Use", start: 3.2, end: 3.5, speaker: "S2" },
  { text: " <b>*this*.", start: 3.5, end: 3.9, speaker: "S2" },
  { text: " Next.", start: 4.2, end: 4.6, speaker: "S2" },
  { text: " Later.", start: 8, end: 8.5, speaker: "S2" },
];
const segments = [{ source, remove: [{ start: 2, end: 3 }] }];
const chapters = [
  { title: "Intro", at: 0 },
  { title: "C# [2]\nmore", at: 3.25 },
];

test("a transcript has the edit's words by speaker, under its chapters", async () => {
  const edit = await editOf({ segments, chapters }, { words, names: { S1: "Ana", S2: "B_o" } });
  expect((await writeInterchange("txt", edit, "Show")).text.split("\n\n")).toEqual([
    "00:00 Intro",
    "[00:00] Ana: Hello there. Welcome.",
    "[00:02] B_o: Use <b>*this*.",
    "00:03 C# [2] more",
    "[00:03] B_o: Next.",
    "[00:07] B_o: Later.\n",
  ]);
  expect((await writeInterchange("md", edit, "Show")).text.split("\n\n")).toEqual([
    "# Show",
    "## Intro (00:00)",
    "**Ana** (00:00) Hello there. Welcome.",
    "**B\\_o** (00:02) Use \\<b\\>\\*this\\*.",
    "## C\\# \\[2\\] more (00:03)",
    "**B\\_o** (00:03) Next.",
    "**B\\_o** (00:07) Later.\n",
  ]);
});

test("words with no speaker have no label, and no words give a warning", async () => {
  const unnamed = words.slice(0, 2).map(({ speaker: _, ...word }) => word);
  expect(await writeInterchange("txt", await editOf({ segments }, { words: unnamed }), "")).toEqual({
    text: "[00:00] Hello there.\n",
    warnings: [],
  });
  expect((await writeInterchange("txt", await editOf({ segments }), "")).warnings).toMatchObject([
    { code: "no_speech" },
  ]);
});
