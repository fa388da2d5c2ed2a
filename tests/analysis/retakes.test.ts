import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findRetakes } from "../../src/analysis/retakes/index.ts";
import { unwatched } from "../../src/core/task.ts";

/** Words of 0.3 s. In the script, "|" is a pause of 0.6 s, "|30" one of 30 s, and "S2:" names a speaker. */
function wordsOf(script) {
  let [time, speaker] = [0, undefined];
  return script.split(" ").flatMap((text) => {
    if (/^S\d:$/.test(text)) speaker = text;
    else if (text.startsWith("|")) time += Number(text.slice(1) || 0.6);
    else {
      time += 0.3;
      return { text: ` ${text}`, start: time - 0.3, end: time, speaker };
    }
    return [];
  });
}

const retakesIn = (words, language = "en", isOneVoice = async () => true) =>
  findRetakes({ language, words }, isOneVoice, unwatched());

/** Checks that just the words in brackets go. */
async function check(language, script) {
  const marked = wordsOf(script);
  const words = marked.map((word) => ({ ...word, text: word.text.replaceAll(/[[\]]/g, "") }));
  const found = await retakesIn(words, language);
  const shown = words.map(({ text }, at) => {
    const [opens, closes] = [found.some(({ from }) => from === at), found.some(({ to }) => to === at + 1)];
    return ` ${opens ? "[" : ""}${text.trim()}${closes ? "]" : ""}`;
  });
  expect(shown.join("")).toBe(marked.map(({ text }) => text).join(""));
}

describe("in English", () => {
  it.each([
    "[I] I think so.",
    "[I, I,] I think so.",
    "Open [the, um,] the second menu.",
    "[I.] I think so. So do I. I do.",
    "[It] it was late.",
    "We need [th-] the [w] whole [pro-] product.",
    "[We should,] we should go now.",
    "Everyone says [what they] what they've been doing.",
    "Put it [in the] in the oven.",
    "[The prod] the product is ready.",
    "[Today we are.] | Today we are going to bake.",
    "[So the first thing you need.] | So the first thing you need is flour.",
    "[The best way to cook the...] | The best way to start is with rice.",
    "[Welcome back to the channel.] | Welcome back to the channel.",
    "Hi everyone, [welcome back to the channel.] | Welcome back to the channel.",
    "Hello. [This is our new kitchen. | This is our | Okay.] | This is our new kitchen.",
    "[This is the oven. It gets very hot.] | This is the oven. It gets very hot. Be careful.",
    "[Today I'm going to show you how to bake bread.] | Today I want to show you how to bake bread.",
    "[Today I will show you how to bake bread.] | I'll show you how to bake bread today.",
    "[Today I am going to show you the oven.] | To day I want to show you the oven.",
    "[Our app saves you two hours every week.] | So our app saves you two whole hours each week.",
    "[This camera has a really great battery.] | This camera has a very good battery.",
    "[You add the flour to the big bowl.] | You add the flour to the bowl.",
    "[We have ten users, sorry,] we have twelve users.",
    "[It opened in May. No, wait.] | It opened in June.",
    "Hi. [The price is twenty dollars. Sorry, let me say that again.] | It costs thirty dollars a month.",
    "Hi. [What you get is a kind of let me start over.] | Every box has six parts.",
    "[We ship on Monday. It takes a weak. Scratch that.] | We ship on Monday. It takes a day.",
    "Warm the water, | [then leave it for two days. Let me say that again.] | The dough rests for two hours.",
    "It is free. [Let me say that again.] Free.",
    "We ship on Monday morning. | [We ship on the...] | Anyway, here is the box.",
  ])("drops what is in brackets: %s", (script) => check("en", script));

  it.each([
    "It was very, very good.",
    "No, no, no, that is wrong.",
    "She had had enough.",
    "I know that that is true. That that happened is sad.",
    "I told you you could log in in the morning.",
    "What it is is a trick.",
    "Thank you. Thank you. Thank you very much.",
    "Never give up, never give up.",
    "Let us go home! Let us go home!",
    "It went on and on and on, and he ran and he ran and he ran.",
    "And more and more people come.",
    "They need that chance. Give them that chance. Give them the time.",
    "If they do not act, I will. | I will tell my staff to act.",
    "We will not walk away. We will not bow down. I will not bow down. In truth we cannot.",
    "We meet from time to time to talk.",
    "The things that we do we do well.",
    "Call five five five one two one two one two now.",
    "Take vitamin C capsules and 5 g garlic.",
    "We sell the car, the carpet and the rest.",
    "We shall fight on the beaches, | we shall fight on the landing grounds, | we shall fight in the fields.",
    "We tested the cars and | we tested the bikes.",
    "I have a dream today. | I have a dream that one day we will be free.",
    "The small one costs 20 dollars a month. | The small one costs 30 dollars a month.",
    "The big plan costs twenty dollars a month. | The big plan costs twenty five dollars a month.",
    "I would like to thank Anna for all her help. | I would like to thank Maria for all her help.",
    "Connect the red wire to the left side of the board. | Connect the blue wire to the left side of the board.",
    "Copy the new file to the main server. | Copy the new file from the main server.",
    "We fly from London to Paris every single week. | We fly from Paris to London every single week.",
    "You can open the file from here. | You can't open the file from here.",
    "The front door is open all day. | The front door was open all day.",
    "Press the big red button. | Press the big red button again.",
    "Is it worth all the money? | It is worth all the money.",
    "It is a really big problem for us. | A really big problem for us.",
    "Nothing is ever lost here. We looked for years. Nothing is ever lost here.",
    "Nothing is ever lost here. |30 Nothing is ever lost here.",
    "Can you say that again? | The train was late. Sorry. | The food is cold.",
    "It did not load. Let me try that again. | Now the page is there.",
    "S1: We ship on Monday morning. | S2: We ship on Monday morning.",
    "S1: We ship on Monday morning. S2: No. S1: We ship on Monday morning.",
  ])("keeps: %s", (script) => check("en", script));
});

it.each([
  ["de", "[Ich] ich glaube, [wir haben] wir haben Zeit."],
  ["de", "[Der Preis liegt bei zehn Euro. Ich sag das noch mal.] | Das kostet zwölf Euro im Monat."],
  ["de", "Die, die das wissen, sagen, dass das das Beste ist."],
  ["es", "[Yo] yo creo que es muy, muy bueno."],
  ["es", "[Cuesta diez euros al mes. Perdón, déjame decirlo de nuevo.] | El precio es de doce euros."],
  ["fr", "[Je] je pense que nous nous trompons."],
  ["fr", "[Le prix est de dix euros. Je recommence.] | Ça coûte douze euros par mois."],
  ["pt", "[Eu] eu não sei o que que é isso."],
  ["pt", "[O preço é dez reais. Deixa eu falar de novo.] | Custa doze reais por mês."],
  ["it", "[Oggi facciamo il pane insieme.] | Oggi facciamo il pane insieme. Piano piano."],
  ["it", "Oggi facciamo il pane insieme. | Oggi non facciamo il pane insieme."],
])("in %s: %s", check);

it("keeps a sentence that another voice says again", async () => {
  const words = wordsOf("We ship on Monday morning. | We ship on Monday morning.");
  const asked = [];
  expect(await retakesIn(words, "en", async (...question) => asked.push(question) < 0)).toEqual([]);
  expect(asked).toEqual([[words.slice(0, 5), words.slice(5), true]]);
});

it("drops only words that come again, unless a take is broken off or an aside says so", async () => {
  const word = fc.constantFrom("we", "ship", "red", "boxes", "on", "Monday.", "today,", "late.", "|");
  await fc.assert(
    fc.asyncProperty(fc.array(word, { maxLength: 40, size: "max" }), async (script) => {
      const words = wordsOf(script.join(" "));
      for (const { from, to } of await retakesIn(words)) {
        const later = new Set(words.slice(to).map(({ text }) => text));
        const lost = words.slice(from, to).filter(({ text }) => !later.has(text));
        expect(lost.length).toBeLessThanOrEqual((to - from) / 5);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
