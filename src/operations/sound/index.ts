import type { Operation } from "../definition.ts";
import { levelVoices } from "./level-voices.ts";
import { reduceNoise } from "./reduce-noise.ts";
import { waveform } from "./waveform.ts";

export const SOUND_OPERATIONS: readonly Operation[] = [reduceNoise, levelVoices, waveform];
