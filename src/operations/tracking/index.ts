import type { Operation } from "../definition.ts";
import { faceCrop } from "./face-crop.ts";

export const TRACKING_OPERATIONS: readonly Operation[] = [faceCrop];
