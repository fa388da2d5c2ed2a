import { expect, it } from "vitest";
import { fillerPhrasesIn, isWrittenFiller } from "../../../src/analysis/voice/written-fillers.ts";
import { holds } from "../../../src/core/time.ts";

it.each([
  ["en", "So, [um,] we went, [er,] home. [Uh.] Oh. Ah. A. Are."],
  ["en", "A 35 mm lens from UM, uh huh, to err is human."],
  ["en", "Then she said: Ich weiß, dass er das um die Ecke mit dem Hund macht."],
  ["de", "Er geht, [äh,] eh um die, [ähm,] [öh,] Ecke."],
  ["es", "Es, [eh,] este, [em,] coche, ¿eh?"],
  ["fr", "C'est, [euh,] [heu,] un, [hum,] bon plan."],
  ["pt", "É, [hã,] um carro, [ahn,] em casa."],
  ["en", "It was, [you] [know,] big. [You] [know,] I do. It is, [like,] fine, [you] [know?]"],
  ["en", "Do you know him? As you know, I like it. You know what I mean. You know. Thank you, know-all."],
])("in %s, the fillers are those in brackets: %s", (language, script) => {
  const words = script
    .split(" ")
    .map((text, at) => ({ text: ` ${text.replaceAll(/[[\]]/g, "")}`, start: at, end: at + 1 }));
  const phrases = fillerPhrasesIn({ language, words }, ["You know", "like"]);
  const isFiller = (at) =>
    isWrittenFiller({ language, words }, at) || phrases.some((range) => holds(range, at));
  expect(words.map(({ text }, at) => (isFiller(at) ? `[${text.trim()}]` : text.trim())).join(" ")).toBe(
    script,
  );
});
