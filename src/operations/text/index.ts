import type { Operation } from "../definition.ts";

export const TEXT_OPERATIONS: readonly Operation[] = [];
