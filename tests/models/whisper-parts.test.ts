import fc from "fast-check";
import { expect, test } from "vitest";
import { align } from "../../src/models/whisper/align.ts";
import { fitToSound } from "../../src/models/whisper/edges.ts";
import { whisperLanguage } from "../../src/models/whisper/languages.ts";
import { readWindow } from "../../src/models/whisper/reader.ts";
import { unreadParts } from "../../src/models/whisper/unread.ts";
import { planWindows } from "../../src/models/whisper/windows.ts";
import { wordsOf } from "../../src/models/whisper/words.ts";

test.each([
  ["en", ["en", "EN", "en-US", "en_GB", "eng", "English", " english "]],
  ["zh", ["zh-Hant-TW", "Chinese", "Mandarin", "中文"]],
  ["jw", ["jv", "jw", "Javanese"]],
  ["no", ["nb-NO", "Norwegian"]],
  ["tl", ["tl", "fil", "Tagalog"]],
])("the language %s goes by many names", (code, names) => {
  for (const name of names) expect(whisperLanguage(name, ["en", "zh", "jw", "no", "tl"])).toBe(code);
});

/** The words that come of tokens with these bytes. */
function grouped(pieces: (string | Buffer)[]) {
  const tokens = pieces.map((_, token) => ({ token, chance: 1, attention: new Float32Array() }));
  const decode = (ids: number[]) => Buffer.concat(ids.map((id) => Buffer.from(pieces[id]))).toString();
  return wordsOf(tokens, decode).map(({ text }) => text);
}

test("punctuation stays with its word", () => {
  expect(grouped('He|\'s| "|well|-|off|"|,| ¿|no|?| Oui| !| 3|.|5|%'.split("|"))).toEqual(
    ' He\'s| "well-off",| ¿no?| Oui !| 3.5%'.split("|"),
  );
});

test("unspaced scripts are split into words, even from single bytes", () => {
  const bytes = [...Buffer.from("我们喜欢电影。「你好」")].map((byte) => Buffer.of(byte));
  expect(grouped(bytes)).toEqual(["我们", "喜欢", "电影。", "「你好」"]);
});

test("a word ends at its pause, and leaves an unwritten sound to nobody", () => {
  const audible = new Uint8Array(300).fill(1, 20, 70).fill(1, 95, 130).fill(1, 160, 220);
  const lookingAt = (text: string, tick: number) => {
    const attention = new Float32Array(1500).fill(0.1, tick / 2, tick / 2 + 8);
    return { text, tokens: [{ token: 0, chance: 1, attention }] };
  };
  const words = align([lookingAt(" so", 30), lookingAt(" then", 170)], audible, 0);
  expect(fitToSound(words, audible)).toMatchObject([
    { start: 20, end: 70 },
    { start: 160, end: 220 },
  ]);
});

test("decoding stops when it goes round in circles", () => {
  const tokens = { end: 10, start: 11, noSpeech: 12, noTimestamps: 13 };
  const config = { tokens, languages: {}, mostTokens: 448 };
  const reader = readWindow({ config, context: [], usualLanguage: () => "en" });
  const rest = { textChance: 0.9, controlChances: new Float32Array(3), attention: new Float32Array() };
  let step = reader.next();
  while (!step.done) step = reader.next({ textToken: step.value.position % 3, ...rest });
  expect(step.value.tokens).toHaveLength(24);
});

test("a gap is read again if it sounds like the speech around it, but not if it is a steady bed", () => {
  const power = new Float32Array(3000).map((_, tick) => (tick % 30 < 20 ? 0.01 + tick / 1e7 : 1e-5));
  power.fill(0.02, 2000);
  const words = [
    { start: 0, end: 500 },
    { start: 1000, end: 2000 },
  ];
  const window = { start: 0, end: 3000 };
  power.fill(0.02, 600, 700);
  expect(unreadParts(power, window, words, true)).toEqual([{ start: 500, end: 1000 }]);
  expect(unreadParts(power, window, [], true)).toHaveLength(2);
  expect(unreadParts(power, window, [], false)).toEqual([]);
});

test("a gap is read again if a quieter voice speaks in it, but not for room noise", () => {
  const gapAt = (level) =>
    new Float32Array(2000).map((_, tick) => (tick % 30 < 20 ? (tick < 1000 ? level : 0.1) : 1e-7));
  const unread = (level) =>
    unreadParts(gapAt(level), { start: 0, end: 2000 }, [{ start: 1000, end: 2000 }], true);
  expect(unread(0.004)).toEqual([{ start: 0, end: 1000 }]);
  expect(unread(0.00002)).toEqual([]);
});

test("windows fit Whisper, never overlap, hold every syllable and end between two", () => {
  const syllables = fc.array(
    fc.tuple(fc.integer({ min: 10, max: 60 }), fc.constantFrom(25, 25, 25, 90, 4000)),
    {
      maxLength: 200,
      size: "max",
    },
  );
  fc.assert(
    fc.property(syllables, (lengths) => {
      let tick = 30;
      const sounds = lengths.map(([length, pause]) => {
        tick += length + pause;
        return { start: tick - length - pause, end: tick - pause };
      });
      const power = new Float32Array(tick);
      for (const { start, end } of sounds) power.fill(0.01, start, end);
      const windows = planWindows(power);
      expect(
        windows.filter(({ start, end }, at) => end - start > 3000 || start < windows[at - 1]?.end),
      ).toEqual([]);
      const isHeld = (sound) => windows.some(({ start, end }) => start <= sound.start && sound.end <= end);
      expect(sounds.filter((sound) => !isHeld(sound))).toEqual([]);
    }),
    { numRuns: 40 },
  );
});
