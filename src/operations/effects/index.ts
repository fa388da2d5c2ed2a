import type { Operation } from "../definition.ts";
import { colorAdjust } from "./color-adjust.ts";
import { fade } from "./fade.ts";
import { volumeAdjust } from "./volume-adjust.ts";

export const EFFECTS: readonly Operation[] = [fade, volumeAdjust, colorAdjust];
