import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { align } from "../../src/analysis/subtitles/align.ts";
import { writtenWords } from "../../src/analysis/subtitles/cues.ts";
import { readCues } from "../../src/analysis/subtitles/read.ts";
import { textOf } from "../../src/core/speech.ts";
import { unwatched } from "../../src/core/task.ts";
import { layOver, splitWords } from "../../src/core/word-layout.ts";
import { srtText } from "../../src/interchange/subtitle-files.ts";
import { scratchFolder } from "../support/folders.ts";

const path = join(scratchFolder(), "talk.srt");
async function textIn(content) {
  writeFileSync(path, content);
  return textOf(await writtenWords(await readCues(path), unwatched()));
}
const srtOf = (...cues) =>
  cues.map((text, at) => `${at + 1}\n00:00:0${at},000 --> 00:00:0${at + 1},000\n${text}\n`).join("\n");

describe("a subtitle file", () => {
  const TEXT = "L’œuf… à Köln, 42";
  const clean = srtOf("L’œuf…", "à Köln,\n42");

  it.each(
    Object.entries({
      "with a BOM": `\ufeff${clean}`,
      "with CRLF": clean.replaceAll("\n", "\r\n"),
      "with CR": clean.replaceAll("\n", "\r"),
      "in UTF-16 LE": Buffer.from(`\ufeff${clean}`, "utf16le"),
      "in UTF-16 BE": Buffer.from(`\ufeff${clean}`, "utf16le").swap16(),
      "with a title": `My talk\n\n${clean}`,
      "with trailing spaces": clean.replaceAll("\n", " \n"),
      "without blank lines": clean.replace("\n\n", "\n"),
      "with times as people type them": clean.replaceAll(",000", "").replaceAll(" --> ", "->"),
      "out of order": clean.split("\n\n").reverse().join("\n\n"),
      "as WebVTT":
        "WEBVTT\n\nSTYLE\n::cue { color: red }\n\nintro\n00:00.000 --> 00:01.000 align:start\n<v Ana>L&#8217;œuf…\n\n" +
        "NOTE check\nthis\n\nthe end\n00:01.000 --> 00:02.000\n<c.loud>à</c> K&ouml;ln, <00:01.500>42\n",
    }),
  )("%s has the same words", async (_, content) => expect(await textIn(content)).toBe(TEXT));

  it("loses its tags, notes and speakers' dashes, and nothing that is said", async () => {
    const cues = [
      '{\\an8}<i>- Is a < b > c?</i>\n- <font color="red">Yes</font> [laughs] (I think).',
      "[Music]",
      "(door slams)\n>> R&D was\n-5 — well-nigh.",
      "♪ La la ♪",
    ];
    expect(await textIn(srtOf(...cues))).toBe("Is a < b > c? Yes (I think). R&D was -5 — well-nigh. La la");
  });

  it("that rolls has each line once, but a line that is said twice stays", async () => {
    expect(await textIn(srtOf(" \none two", "one two\n ", "one two\nthree", "three\nfour"))).toBe(
      "one two three four",
    );
    expect(await textIn(srtOf("No.", "No.", "Never."))).toBe("No. No. Never.");
  });

  it.each([
    [Buffer.from(srtOf("Köln"), "latin1"), /talk\.srt is not UTF-8 text on line 3/],
    ["Just some prose.", /talk\.srt holds no cue/],
    [clean.replace("00:00:01,000 -->", "00:00:O1,000 -->"), /talk\.srt .* on line 6/],
  ])("that cannot be read is refused by name", (content, message) =>
    expect(textIn(content)).rejects.toThrow(message),
  );

  it("that we wrote is read back", async () => {
    const line = fc.stringMatching(/^[a-zé]{1,8}( [a-z0-9]{1,8}[,.]?){0,5}$/);
    const property = fc.asyncProperty(fc.array(line, { minLength: 1 }), async (lines) => {
      const file = srtText(lines.map((text, at) => ({ start: 2 * at, end: 2 * at + 1, lines: [text] })));
      expect(await textIn(file)).toBe(lines.join(" "));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

it("splits any text into words that join to it again", () => {
  expect(splitWords("« Oui ! » dit-il — 我们喜欢「电影」。")).toEqual([
    " « Oui ! »",
    " dit-il —",
    " 我们",
    "喜欢",
    "「电影」。",
  ]);
  fc.assert(
    fc.property(fc.stringMatching(/^[a我][a-c我们のは,.«»¿-]*( [a-c我们,¿]+)*$/), (text) => {
      expect(splitWords(text).join("").trim()).toBe(text);
    }),
    { seed: 1 },
  );
});

describe("alignment", () => {
  /** Words of 0.3 s, with a pause of 1 s after each sentence. */
  function spoken(text) {
    let end = 1;
    return splitWords(text).map((word, at, all) => {
      const start = end + (/[.。]$/.test(all[at - 1] ?? "") ? 1 : 0);
      end = start + 0.3;
      return { start, end, text: word };
    });
  }
  const cued = (words, clock = (time) => time) =>
    words.map(({ start, end, text }, at) => ({
      start: clock(start),
      end: clock(end),
      text,
      cue: Math.floor(at / 4),
    }));
  const aligned = (written, heard) =>
    align(written, { heard, voiced: [], duration: heard.at(-1).end + 1 }, unwatched());
  const worstError = (words, truth) =>
    Math.max(
      ...truth.flatMap(({ start, end }, at) => [
        Math.abs(words[at].start - start),
        Math.abs(words[at].end - end),
      ]),
    );
  const prose = (seed, count) =>
    fc
      .sample(fc.stringMatching(/^[a-z]{2,8}$/), { seed, numRuns: count, unbiased: true })
      .map((word, at) => (at % 8 === 7 ? `${word}.` : word))
      .join(" ");

  it("finds the true times, whatever the cues' offset and drift, through misheard words", async () => {
    const [offset, rate] = [
      fc.integer({ min: -20, max: 3600 }),
      fc.constantFrom(1, 25 / 23.976, 23.976 / 25),
    ];
    const property = fc.asyncProperty(fc.nat(), offset, rate, async (seed, by, speed) => {
      const truth = spoken(prose(seed, 200));
      const heard = truth.map((word, at) => (at % 5 === 2 ? { ...word, text: " 0" } : word));
      const { words, found } = await aligned(
        cued(truth, (time) => time * speed + by),
        heard,
      );
      expect(textOf(words)).toBe(textOf(truth));
      expect(worstError(words, truth)).toBeLessThan(0.01);
      expect(found).toBeGreaterThan(0.7);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it("gives every word a time of its own, whatever was heard", async () => {
    const property = fc.asyncProperty(
      fc.nat(),
      fc.subarray([...Array(40).keys()], { maxLength: 12 }),
      async (seed, lost) => {
        const truth = spoken(prose(seed, 40));
        const { words } = await aligned(
          cued(truth),
          truth.filter((_, at) => !lost.includes(at)),
        );
        expect(textOf(words)).toBe(textOf(truth));
        for (const [at, { start, end }] of words.entries()) {
          expect(end).toBeGreaterThan(start);
          expect(start).toBeGreaterThanOrEqual(words[at - 1]?.end ?? 0);
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it("takes the take that the cue is on, when a sentence is said twice", async () => {
    const heard = spoken("We start here today. The plan is simple. The plan is simple. Then we all rest.");
    for (const take of [4, 8]) {
      const truth = [...heard.slice(0, 4), ...heard.slice(take, take + 4), ...heard.slice(12)];
      expect(worstError((await aligned(cued(truth), heard)).words, truth)).toBeLessThan(0.01);
    }
  });

  it("stretches a figure over the words that say it, and not over a filler", async () => {
    const heard = spoken("It cost about um two hundred fifty dollars in all.");
    const { words } = await aligned(cued(spoken("It cost about $250 in all.")), heard);
    expect(words[3]).toEqual({ start: 2.2, end: 3.4, text: " $250" });
  });

  it("puts a cue's unheard first word before its second, and not after the last cue", async () => {
    const truth = spoken("We start here today. A plan is simple.");
    const sound = { heard: truth.toSpliced(4, 1), voiced: [{ start: 1, end: 2.4 }], duration: 6 };
    const { words } = await align(cued(truth), sound, unwatched());
    expect(words[4].end).toBeCloseTo(truth[4].end);
  });

  it("matches a script without spaces by character", async () => {
    const truth = spoken("我们今天去北京看电影。然后回家吃晚饭。");
    const heard = truth.flatMap((word) =>
      layOver([...word.text.replace("。", "").replace("电", "店")], [word]),
    );
    const { words } = await aligned(
      cued(truth, (time) => time + 5),
      heard,
    );
    expect(textOf(words)).toBe(textOf(truth));
    expect(worstError(words, truth)).toBeLessThan(0.01);
  });

  it("leaves out the cues of a passage that was cut from the recording", async () => {
    const all = spoken(prose(3, 120));
    const cut = all[80].start - all[40].start;
    const truth = [
      ...all.slice(0, 40),
      ...all.slice(80).map((word) => ({ ...word, start: word.start - cut, end: word.end - cut })),
    ];
    const { words, unheard } = await aligned(cued(all), truth);
    expect(textOf(unheard)).toBe(textOf(all.slice(40, 80)));
    expect(worstError(words, truth)).toBeLessThan(0.01);
  });
});
