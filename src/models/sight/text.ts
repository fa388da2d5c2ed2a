// Runs in a ModelWorker.
import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { unitVector } from "../../core/numbers.ts";
import { type Model, openRowwiseModel } from "../onnx/model.ts";
import { type Built, builtFiles, labelVectors } from "./built.ts";
import { captionOf, TAGS } from "./labels.ts";
import { meanVector, TEXT_TOKENS } from "./shapes.ts";

/** A dark or a cluttered picture is a little like any text. Taking off all of that would favour blank ones instead. */
const MEAN_TAG_SHARE = 0.5;

let loaded: { model: Model; tokenizer: Tokenizer } | undefined;
let meanTag: Float32Array | undefined;

export async function embedText({
  onnxRuntime,
  folder,
  text,
}: Built & { text: string }): Promise<Float32Array> {
  const files = builtFiles(folder);
  loaded ??= {
    model: await openRowwiseModel(onnxRuntime, files.text),
    tokenizer: new Tokenizer(JSON.parse(readFileSync(files.tokenizer, "utf8")), {}),
  };
  // The model was trained on lower case. Its last token ends the text, and the padding's id is 0.
  const { ids } = loaded.tokenizer.encode(text.toLowerCase());
  const tokens = new Int32Array(TEXT_TOKENS);
  tokens.set([...ids.slice(0, -1).slice(0, TEXT_TOKENS - 1), ...ids.slice(-1)]);
  const outputs = await loaded.model.run({ tokens: { data: tokens, shape: [TEXT_TOKENS] } });
  return outputs.floats("vectors").data;
}

/** Halfway between the words as typed and as a caption, which finds more than either, less what all texts share. */
export async function embedDescription({ text, ...built }: Built & { text: string }): Promise<Float32Array> {
  const typed = await embedText({ ...built, text });
  const captioned = await embedText({ ...built, text: captionOf(text) });
  meanTag ??= meanVector(labelVectors(built.folder).slice(0, TAGS.length));
  return unitVector(meanVector([typed, captioned])).map(
    (value, at) => value - MEAN_TAG_SHARE * (meanTag?.[at] ?? 0),
  );
}

export async function unload(): Promise<void> {
  await loaded?.model.release();
  loaded = undefined;
}
