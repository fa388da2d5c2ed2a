import type { Operation } from "../definition.ts";
import { textOverlay } from "./text-overlay.ts";

export const TEXT_OPERATIONS: readonly Operation[] = [textOverlay];
