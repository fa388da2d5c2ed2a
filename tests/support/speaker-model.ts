import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { SPEAKER_MODEL } from "../../src/models/speakers/index.ts";
import { MODELS } from "./folders.ts";

/** It is not on the hub, so tests use it only if it has been put in their models folder. */
export const hasSpeakerModel = existsSync(join(MODELS, basename(SPEAKER_MODEL.url)));
