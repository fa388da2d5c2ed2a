import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll } from "vitest";

const servers = [];
afterAll(() => Promise.all(servers.map(close)));

function close(server) {
  server.closeAllConnections();
  return new Promise((resolve) => server.close(resolve));
}

/**
 * Answers as ComfyUI's HTTP API does. A test steers it through its fields: `stage` is where a queued workflow is
 * ("pending", "running", "finished" or "lost"), and `files` maps names to bytes, or to a function that answers.
 */
export async function standInComfyUi(fields = {}) {
  const comfy = {
    stage: "finished",
    submitted: { node_errors: {} },
    status: { status_str: "success", completed: true, messages: [] },
    outputs: {},
    files: {},
    /** Each POST, as [path, body]. */
    posts: [],
    ...fields,
  };
  const id = crypto.randomUUID();
  const entries = (stage) => (comfy.stage === stage ? [[0, id, {}, {}, ["9"]]] : []);
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    // Python writes NaN as it is.
    const send = (body, status = 200) =>
      response.writeHead(status).end(JSON.stringify(body).replace('"NaN"', "NaN"));
    if (request.method === "POST") {
      comfy.posts.push([pathname, await json(request)]);
      if (pathname !== "/prompt") return response.end();
      return comfy.submitted.error
        ? send(comfy.submitted, 400)
        : send({ prompt_id: id, number: 0, ...comfy.submitted });
    }
    if (pathname === "/queue")
      return send({ queue_running: entries("running"), queue_pending: entries("pending") });
    if (pathname === `/history/${id}`) {
      const run = {
        prompt: [0, id, { 1: { is_changed: ["NaN"] } }],
        outputs: comfy.outputs,
        status: comfy.status,
      };
      return send(comfy.stage === "finished" ? { [id]: run } : {});
    }
    const file = pathname === "/view" && comfy.files[searchParams.get("filename")];
    return typeof file === "function" ? file(response) : response.writeHead(file ? 200 : 404).end(file || "");
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(comfy, {
    id,
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => close(server),
  });
}

/** How an output node lists a file. */
export function saved(filename, type = "output") {
  return { filename, subfolder: "", type };
}
