import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { onTestFinished, vi } from "vitest";
import { scratchFolder } from "./folders.ts";
import { tinyVisionModel } from "./ollama-model.ts";

export const OLLAMA =
  process.env.REELWRIGHT_TEST_OLLAMA ||
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, process.platform === "win32" ? "ollama.exe" : "ollama"))
    .find(existsSync);

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}

/** A loopback address on which nothing listens. */
export async function vacantHost() {
  const server = createServer();
  const host = await listen(server);
  await once(server.close(), "close");
  return host;
}

/** Starts a real Ollama, without models, for the length of a test. */
export async function realOllama() {
  const host = await vacantHost();
  const home = scratchFolder();
  const env = { HOME: home, USERPROFILE: home, OLLAMA_MODELS: home, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: "1" };
  const server = execa(OLLAMA, ["serve"], { env, reject: false });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  const post = async (path, body) => {
    const response = await fetch(`http://${host}/api/${path}`, { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
  };
  await vi.waitFor(() => fetch(`http://${host}/api/version`), { timeout: 60_000, interval: 100 });
  const installVisionModel = async (model) => {
    const file = tinyVisionModel();
    const digest = `sha256:${createHash("sha256").update(file).digest("hex")}`;
    await post(`blobs/${digest}`, file);
    // Several threads would spin while they wait for each other, which takes minutes on a busy machine.
    const parameters = { num_thread: 1 };
    await post(
      "create",
      JSON.stringify({ model, files: { "model.gguf": digest }, parameters, stream: false }),
    );
  };
  return { host, installVisionModel };
}

export const CAPTION = { caption: "Bars on a screen.", subjects: ["bars"], shot_type: "other" };

/** A chat reply whose content is a text, or a value in JSON. */
export function says(content, more = {}) {
  const message = {
    role: "assistant",
    content: typeof content === "string" ? content : JSON.stringify(content),
  };
  return { body: { message, done: true, done_reason: "stop", ...more } };
}

/**
 * Plays Ollama for the length of a test. `models` maps names to what `/api/show` says of them.
 * `chat` gets each request and its number, and returns `{status, body}`, "hang" or "drop".
 */
export async function standInOllama({
  models = { eyes: { capabilities: ["vision"] } },
  chat = () => says(CAPTION),
} = {}) {
  const chats = [];
  const answer = async (request) => {
    if (request.url === "/api/tags")
      return { body: { models: Object.keys(models).map((name) => ({ name })) } };
    const asked = await json(request);
    if (!models[asked.model]) return { status: 404, body: { error: `model '${asked.model}' not found` } };
    if (request.url === "/api/show") return { body: models[asked.model] };
    return chat(asked, chats.push(asked) - 1);
  };
  const server = createServer(async (request, response) => {
    const reply = await answer(request);
    if (reply === "drop") response.destroy();
    else if (reply !== "hang") {
      response
        .writeHead(reply.status ?? 200)
        .end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
    }
  });
  onTestFinished(() => server.close().closeAllConnections());
  return { host: await listen(server), chats };
}
