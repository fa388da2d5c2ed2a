import { openSource } from "../../src/analysis/open-source.ts";
import { unwatched } from "../../src/core/task.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import { MODELS, scratchFolder } from "./folders.ts";

/** Nothing listens here, so tests reach neither a developer's own services nor any host but the model hub. */
const CLOSED = "http://127.0.0.1:9";

/** The environment of a server with a home of its own. */
export function testEnvironment(overrides = {}) {
  return {
    REELWRIGHT_HOME: scratchFolder(),
    REELWRIGHT_MODELS: MODELS,
    REELWRIGHT_WHISPER_MODEL: "tiny",
    REELWRIGHT_WAIT_SECONDS: "170",
    REELWRIGHT_GITHUB_MIRROR: CLOSED,
    REELWRIGHT_MODELSCOPE_MIRROR: CLOSED,
    OLLAMA_HOST: CLOSED,
    COMFYUI_URL: CLOSED,
    ...overrides,
  };
}

export function testRuntime(overrides = {}) {
  const runtime = new Runtime(readSettings(testEnvironment(overrides)));
  return Object.assign(runtime, { open: (path) => openSource(runtime, path, unwatched()) });
}
