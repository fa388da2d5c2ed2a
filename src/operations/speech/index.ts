import type { Operation } from "../definition.ts";

export const SPEECH_OPERATIONS: readonly Operation[] = [];
