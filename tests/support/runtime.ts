import { CLOSED_URL } from "../../scripts/closed-port.ts";
import { openSource } from "../../src/analysis/open-source.ts";
import { unwatched } from "../../src/core/task.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import { MODELS, scratchFolder } from "./folders.ts";

/** The environment of a server with a home of its own. It reaches no developer's service, and no host but the model hub. */
export function testEnvironment(overrides = {}) {
  return {
    REELWRIGHT_HOME: scratchFolder(),
    REELWRIGHT_MODELS: MODELS,
    REELWRIGHT_WHISPER_MODEL: "tiny",
    REELWRIGHT_WAIT_SECONDS: "170",
    REELWRIGHT_GITHUB_MIRROR: CLOSED_URL,
    REELWRIGHT_MODELSCOPE_MIRROR: CLOSED_URL,
    OLLAMA_HOST: CLOSED_URL,
    COMFYUI_URL: CLOSED_URL,
    ...overrides,
  };
}

export function testRuntime(overrides = {}) {
  const runtime = new Runtime(readSettings(testEnvironment(overrides)));
  return Object.assign(runtime, { open: (path) => openSource(runtime, path, unwatched()) });
}
