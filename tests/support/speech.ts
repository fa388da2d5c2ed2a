import { readFileSync } from "node:fs";
import type { Word } from "../../src/core/speech.ts";
import { shippedFile } from "../../src/runtime/shipped.ts";

/** A synthesised recording with its true words. `scripts/make-speech.ts` makes them. */
export function spokenFixture(name: "speech" | "speech-hesitant" | "speech-numbers") {
  const truth: { text: string; words: Word[] } = JSON.parse(
    readFileSync(shippedFile(`fixtures/${name}.json`), "utf8"),
  );
  return { file: shippedFile(`fixtures/${name}.opus`), ...truth };
}

/** A text's words, without case or punctuation. */
export function plainWords(text: string) {
  const plain = text.toLowerCase().replaceAll("mr.", "mister").replaceAll(/['’]/g, "");
  return plain.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The fewest edits that turn one list into the other, and the index pairs that those leave alone. */
function compare(said: string[], heard: string[]) {
  const edits = [Array.from({ length: heard.length + 1 }, (_, column) => column)];
  for (const [row, word] of said.entries()) {
    const [above, line] = [edits[row], [row + 1]];
    for (const [column, other] of heard.entries()) {
      line.push(Math.min(above[column] + Number(word !== other), above[column + 1] + 1, line[column] + 1));
    }
    edits.push(line);
  }
  const matches: [number, number][] = [];
  for (let [row, column] = [said.length, heard.length]; row > 0 && column > 0; ) {
    if (said[row - 1] === heard[column - 1]) matches.unshift([--row, --column]);
    else if (edits[row][column] > edits[row - 1][column - 1]) [row, column] = [row - 1, column - 1];
    else if (edits[row][column] > edits[row - 1][column]) row--;
    else column--;
  }
  return { errors: edits[said.length][heard.length], matches };
}

/** Words changed, lost or added. */
export function wordErrors(said: string, heard: string) {
  return compare(plainWords(said), plainWords(heard)).errors;
}

/** How far off each start and each end is, in seconds, over the words that were heard right. */
export function edgeErrors(said: Word[], heard: Word[]) {
  const spellings = (words: Word[]) => words.map(({ text }) => plainWords(text).join(""));
  return compare(spellings(said), spellings(heard)).matches.flatMap(([truth, guess]) => [
    Math.abs(said[truth].start - heard[guess].start),
    Math.abs(said[truth].end - heard[guess].end),
  ]);
}
