import { z } from "zod";
import { ofKind } from "../../../core/values/kind.ts";
import { FRAMES } from "../../../core/values/numbers.ts";
import { factor } from "../../fields.ts";

export const seed = z.int().default(0).describe("Another seed gives another pattern.");
export const zoomFactor = factor.gt(1);
export const frameCount = ofKind(FRAMES, z.int()).min(0);
