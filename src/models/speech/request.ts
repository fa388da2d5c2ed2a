import type { Range } from "../../core/time.ts";
import type { Listening } from "./unread.ts";

/** The folders of the built models that a call needs. */
export interface Installed {
  onnxRuntime: string;
  whisper: string;
  /** If it is given, it reads, and Whisper only names languages. */
  parakeet?: string;
}

/** What the process that runs the models is told of a recording. */
export interface ListenRequest {
  models: Installed;
  /** Raw 16 kHz mono floats. */
  soundFile: string;
  listening: Listening;
  windows: readonly Range[];
  /** One of Whisper's codes. Detected when undefined. */
  language: string | undefined;
  vocabulary: readonly string[];
  chinesePrimer: string;
}
