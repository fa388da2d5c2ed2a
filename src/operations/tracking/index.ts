import type { Operation } from "../definition.ts";

export const TRACKING_OPERATIONS: readonly Operation[] = [];
