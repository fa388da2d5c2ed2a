import type { Strip } from "../compose/strip.ts";
import type { Range } from "../core/time.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** What the steps of one render share. */
export interface Rendering {
  readonly strip: Strip;
  readonly runtime: Runtime;
  /** A scratch folder. */
  readonly folder: string;
}

/** Some frames of the programme, as an MP4 in the scratch folder. */
export interface Piece extends Range {
  readonly path: string;
  readonly origin: "copied" | "encoded" | "cached";
  /** Which of the programme's frames in it are black. */
  readonly black: readonly Range[];
}
