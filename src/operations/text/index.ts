import type { Operation } from "../definition.ts";
import { addSubtitles } from "./add-subtitles.ts";
import { textOverlay } from "./text-overlay.ts";

export const TEXT_OPERATIONS: readonly Operation[] = [textOverlay, addSubtitles];
