import { openSource } from "../../src/analysis/open-source.ts";
import { openWorkshop } from "../../src/analysis/workshop.ts";
import { readSettings } from "../../src/core/settings.ts";
import { unwatched } from "../../src/core/task.ts";
import { MODELS, scratchFolder } from "./folders.ts";

/** Nothing listens here, so a developer's own Ollama stays out of the tests. */
const NO_OLLAMA = "http://127.0.0.1:9";

/** The environment of a server with a home of its own. */
export function testEnvironment(overrides = {}) {
  return {
    REELWRIGHT_HOME: scratchFolder(),
    REELWRIGHT_MODELS: MODELS,
    REELWRIGHT_WHISPER_MODEL: "tiny",
    REELWRIGHT_WAIT_SECONDS: "170",
    OLLAMA_HOST: NO_OLLAMA,
    ...overrides,
  };
}

export function testWorkshop(overrides = {}) {
  const workshop = openWorkshop(readSettings(testEnvironment(overrides)));
  return { ...workshop, open: (path) => openSource(workshop, path, unwatched()) };
}
