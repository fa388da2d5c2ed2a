import type { Fields } from "./server.ts";

export interface RecordedFile {
  /** Subtitles, or a file for another editor. */
  text?: string;
  /** A hash of each decoded frame and its time. */
  frames?: string[];
  /** Each frame at 32x18, in base64, to tell other rounding from another picture. */
  thumbnails?: string[];
  /** A hash of all decoded samples, and the level of each short block. */
  sound?: { hash: string; levels: number[] };
}

export interface RecordedCase {
  /** By tool. A tool's later replies are numbered. */
  replies: Record<string, Fields>;
  files: Record<string, RecordedFile>;
}

/** Cases by name. */
export type Recording = Record<string, RecordedCase>;
