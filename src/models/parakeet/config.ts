import { WINDOW_TICKS } from "../speech/ticks.ts";

// The design of Parakeet TDT 0.6b v3: a FastConformer encoder and a token-and-duration transducer.
export const MEL_BINS = 128;
export const WIDTH = 1024;
export const HEADS = 8;
export const ENCODER_LAYERS = 24;
export const DECODER_WIDTH = 640;
export const DECODER_LAYERS = 2;

/** The encoder gives one frame for this many ticks. */
export const FRAME_TICKS = 8;
export const WINDOW_FRAMES = WINDOW_TICKS / FRAME_TICKS;

/** The token that writes nothing. Text tokens are those below it. */
export const BLANK = 8192;
/** A step moves on by up to this many frames. */
export const LONGEST_STEP = 4;

export const LANGUAGES: readonly string[] =
  "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split(" ");
