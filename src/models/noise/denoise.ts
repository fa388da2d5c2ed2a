// Runs in a ModelWorker.
import { readFile } from "node:fs/promises";
import { parseTarGzip } from "nanotar";
import { messageOf } from "../../core/problem.ts";
import { type Model, openModel, unusableModel } from "../onnx/model.ts";
import { type DeepFilter, noiseIn, scaleBands } from "./deep-filter.ts";
import { bandPowers, featuresOf } from "./features.ts";
import { withoutHum } from "./hum.ts";
import { removableShares } from "./spare-speech.ts";
import { openStft, type Stft } from "./stft.ts";

export interface NoisySound {
  onnxRuntime: string;
  modelPath: string;
  channels: Float32Array[];
}

type Networks = Record<"encoder" | "gainDecoder" | "weightDecoder", Model>;

/** The model hears all sound at this level, -16 dBFS, as it takes more of a quiet voice for noise. */
const NOMINAL_LEVEL = 0.16;

let loaded: { stft: Stft; networks: Networks } | undefined;

export async function denoise({ onnxRuntime, modelPath, channels }: NoisySound): Promise<Float32Array[]> {
  loaded ??= { stft: await openStft(onnxRuntime), networks: await load(onnxRuntime, modelPath) };
  const { stft, networks } = loaded;
  const sounds = channels.map(withoutHum);
  const spectra = await Promise.all(sounds.map(stft.analyse));
  // One filter for all the channels keeps each voice in its place.
  const filter = await filterFor(meanOf(spectra), NOMINAL_LEVEL / levelOf(meanOf(sounds)), networks);
  const noises = spectra.map((spectrum) => noiseIn(spectrum, filter));
  const shares = removableShares(meanOf(spectra.map(bandPowers)), meanOf(noises.map(bandPowers)), filter.snr);
  for (const [channel, sound] of sounds.entries()) {
    const spectrum = noises[channel] ?? new Float32Array();
    scaleBands(spectrum, shares);
    subtract(sound, await stft.synthesise(spectrum, sound.length));
  }
  return sounds;
}

function subtract(sound: Float32Array, noise: Float32Array): void {
  for (let at = 0; at < sound.length; at++) sound[at] = (sound[at] ?? 0) - (noise[at] ?? 0);
}

function meanOf([first = new Float32Array(), second]: readonly Float32Array[]): Float32Array {
  if (!second) return first;
  const mean = new Float32Array(first.length);
  for (let at = 0; at < mean.length; at++) mean[at] = ((first[at] ?? 0) + (second[at] ?? 0)) / 2;
  return mean;
}

/** The root mean square, and never 0. */
function levelOf(samples: Float32Array): number {
  let total = 0;
  for (let at = 0; at < samples.length; at++) total += (samples[at] ?? 0) ** 2;
  return Math.sqrt(total / samples.length) + 1e-6;
}

async function filterFor(spectrum: Float32Array, gain: number, networks: Networks): Promise<DeepFilter> {
  const encoded = await networks.encoder.run(featuresOf(spectrum, gain));
  const inputs = (...names: string[]): Parameters<Model["run"]>[0] =>
    Object.fromEntries(names.map((name) => [name, encoded.floats(name)]));
  return {
    gains: (await networks.gainDecoder.run(inputs("emb", "e0", "e1", "e2", "e3"))).floats("m").data,
    weights: (await networks.weightDecoder.run(inputs("emb", "c0"))).floats("coefs").data,
    snr: encoded.floats("lsnr").data,
  };
}

async function load(onnxRuntime: string, path: string): Promise<Networks> {
  const files = await parseTarGzip(await readFile(path)).catch((error: unknown) => {
    throw unusableModel(path, messageOf(error));
  });
  const open = (name: string): Promise<Model> => {
    const graph = files.find((file) => file.name.endsWith(`/${name}`))?.data;
    if (!graph) throw unusableModel(path, `It holds no ${name}.`);
    // Most of each is a recurrent network, which gains nothing from more threads.
    return openModel(onnxRuntime, graph, 1);
  };
  return {
    encoder: await open("enc.onnx"),
    gainDecoder: await open("erb_dec.onnx"),
    weightDecoder: await open("df_dec.onnx"),
  };
}
