// Makes fixtures/speech*.opus, each with its text and true word times in a JSON file of the same name.
// Usage: npx tsx scripts/make-speech.ts PYTHON [NAME...]      (PYTHON is an interpreter with piper-tts and onnx)
import { rm, writeFile } from "node:fs/promises";
import { execa } from "execa";
import { textOf, type Word } from "../src/core/speech.ts";
import { unwatched } from "../src/core/task.ts";
import { fetchModelFile } from "../src/models/download.ts";
import { readSettings } from "../src/runtime/settings.ts";
import { shippedFile } from "../src/runtime/shipped.ts";

/** Both voices were trained on public-domain recordings. After each sentence is its pause in seconds. */
const RECORDINGS = [
  {
    name: "speech",
    voice: "ljspeech/medium/en_US-ljspeech-medium",
    script: `Every good film begins with a simple story. | 1.2
      We keep the best moments and throw the rest away. | 1.5
      Then we add music, and share it with our friends. | 0.5`,
  },
  {
    name: "speech-hesitant",
    voice: "john/medium/en_US-john-medium",
    script: `Last summer we drove north to film the old lighthouse. | 0.5
      Um. | 0.4
      The road was closed, so we carried the cameras over the hill. | 0.9
      Our guide was a woman called Katryn Meyr. | 0.3
      Uh. | 0.6
      She had lived on the island for nearly forty years. | 2.5
      On the first morning, the fog was so thick that we could not see the water. | 0.3
      Um. | 0.3
      We waited in the kitchen and drank far too much coffee. | 0.4
      Around noon the wind changed, and the whole coast appeared at once. | 0.2
      Nobody said a word. | 0.7
      Uh. | 0.3
      That shot became the opening of the film, and people still ask how we planned it. | 0.5`,
  },
  {
    name: "speech-numbers",
    voice: "ljspeech/medium/en_US-ljspeech-medium",
    script: `The house sold for 1,250,000 last spring. | 1.5
      It was built in 1984. | 1.5
      We moved in 2019 and stayed. | 0.5`,
  },
  {
    name: "speech-rambling",
    voice: "john/medium/en_US-john-medium",
    script: `Welcome back to the kitchen. | 0.9
      Um. | 0.5
      Welcome back to the kitchen. | 0.6
      Today I am going to show you how to bake bread. | 1.1
      Today I want to show you how to bake bread. | 0.6
      It tastes very, very good. | 0.7
      Uh. | 0.5
      The first thing you need is the, | 0.7
      The first thing you need is good flour. | 0.6
      We should, we should warm the water a little. | 0.6
      Then leave the bowl for about two days. | 0.5
      Sorry, let me say that again. | 0.8
      Then leave the bowl for about two hours. | 0.6
      Um. | 0.4
      I, I always use a heavy pot. | 0.6
      The small loaf takes thirty minutes. | 0.5
      The large loaf takes fifty minutes. | 0.7
      The smell is, you know, the best part. | 0.7
      Every good film begins with a simple story. | 0.4`,
  },
];

const [python = "python3", ...names] = process.argv.slice(2);

function voiceFile(path: string): Promise<string> {
  const file = { repo: "rhasspy/piper-voices", path: `en/en_US/${path}` };
  return fetchModelFile(file, readSettings(), unwatched());
}

for (const { name, voice, script } of RECORDINGS) {
  if (names.length > 0 && !names.includes(name)) continue;
  const stem = shippedFile(`fixtures/${name}`);
  const [model] = await Promise.all([voiceFile(`${voice}.onnx`), voiceFile(`${voice}.onnx.json`)]);
  const speaker = shippedFile("fixtures/speech-voice.py");
  const { stdout } = await execa({ input: script })`${python} ${speaker} ${model} ${stem}.wav`;
  await execa`ffmpeg -y -i ${stem}.wav -c:a libopus -b:a 20k -fflags +bitexact ${stem}.opus`;
  await rm(`${stem}.wav`);
  const words: Word[] = JSON.parse(stdout);
  await writeFile(`${stem}.json`, JSON.stringify({ text: textOf(words), words }));
  await execa({ preferLocal: true })`biome format --write ${stem}.json`;
}
