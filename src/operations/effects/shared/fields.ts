import { z } from "zod";

export const seed = z.int().default(0).describe("Another seed gives another pattern.");
export const zoomFactor = z.number().gt(1);
export const frameCount = z.int().min(0);
