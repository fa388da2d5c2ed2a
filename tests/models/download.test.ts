import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { fetchModelFile } from "../../src/models/download.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";

const WEIGHTS = randomBytes(300_000);
const sha256 = createHash("sha256").update(WEIGHTS).digest("hex");
const FILE = { repo: "maker/net", path: "onnx/net.onnx", sha256 };

const whole: RequestListener = (_, response) => response.end(WEIGHTS);
const stalled: RequestListener = (_, response) =>
  response.writeHead(200, { "content-length": WEIGHTS.length }).write(WEIGHTS.subarray(0, 1000));
const brokenOff: RequestListener = (request, response) => {
  stalled(request, response);
  setTimeout(() => response.destroy(), 50);
};

/** A hub that gives these answers in order, and repeats the last. */
async function hub(...answers: RequestListener[]) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    answers[Math.min(requests.push(request.url), answers.length) - 1](request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const folder = scratchFolder();
  const url = `http://127.0.0.1:${server.address().port}`;
  const settings = readSettings({ REELWRIGHT_MODELS: folder, HF_ENDPOINT: url });
  const files = () =>
    readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((e) => (e.isFile() ? e.name : []));
  return { server, url, folder, settings, requests, files };
}

test("a file is downloaded once, with progress, however many ask", async () => {
  const { settings, requests, folder } = await hub((_, response) =>
    response.writeHead(200, { "content-length": WEIGHTS.length }).end(WEIGHTS),
  );
  const fractions: number[] = [];
  const task = { ...unwatched(), report: (fraction) => fractions.push(fraction) };
  const paths = await Promise.all([1, 2, 3].map(() => fetchModelFile(FILE, settings, task)));
  expect(new Set(paths)).toEqual(new Set([join(folder, "maker/net/onnx/net.onnx")]));
  expect(readFileSync(paths[0]).equals(WEIGHTS)).toBe(true);
  expect(requests).toEqual(["/maker/net/resolve/main/onnx/net.onnx"]);
  expect([fractions[0] < 1, fractions.at(-1)]).toEqual([true, 1]);
});

test.each([
  ["broke off", brokenOff],
  ["expected SHA-256", (_, response) => response.end("<html>Sign in to this network</html>")],
  ["answered 503", (_, response) => response.writeHead(503).end()],
  ["Check the model's name", (_, response) => response.writeHead(404).end()],
  ["cannot be reached", (_, response) => response.destroy()],
])("a download that fails with '%s' leaves nothing, and a retry works", async (words, fault) => {
  const { settings, files } = await hub(fault, whole);
  await expect(fetchModelFile(FILE, settings, unwatched())).rejects.toMatchObject({
    problem: { code: "model_download_failed", message: expect.stringContaining(words) },
  });
  expect(files()).toEqual([]);
  await fetchModelFile(FILE, settings, unwatched());
  expect(files()).toEqual(["net.onnx"]);
});

test("an unpinned file is checked against the hub's own digest", async () => {
  const { settings } = await hub(
    (_, response) => response.writeHead(302, { location: "/store", "x-linked-etag": `"${sha256}"` }).end(),
    (_, response) => response.end("other bytes"),
  );
  await expect(fetchModelFile({ ...FILE, sha256: undefined }, settings, unwatched())).rejects.toThrow(
    "SHA-256",
  );
});

test("a cancel stops a stalled download and leaves nothing", async () => {
  const { settings, files } = await hub(stalled);
  const stop = new AbortController();
  const task = { signal: stop.signal, report: () => stop.abort() };
  await expect(fetchModelFile(FILE, settings, task)).rejects.toMatchObject({ name: "AbortError" });
  expect(files()).toEqual([]);
});

test("a file put in the folder is used without the network, unless it is another model's", async () => {
  const { settings, folder, requests, url } = await hub(whole);
  const loose = join(folder, "net.onnx");
  writeFileSync(loose, WEIGHTS);
  expect(await fetchModelFile(FILE, settings, unwatched())).toBe(loose);
  expect(await fetchModelFile({ url: `${url}/v1/net.onnx`, sha256 }, settings, unwatched())).toBe(loose);
  expect(requests).toEqual([]);

  writeFileSync(loose, "a namesake");
  expect(readFileSync(await fetchModelFile(FILE, settings, unwatched())).equals(WEIGHTS)).toBe(true);
});

test("two processes download at once, and clear what a killed one left long ago", async () => {
  const waiting = [];
  const { settings, folder, files } = await hub((_, response) => {
    if (waiting.push(response) === 2) for (const each of waiting) each.end(WEIGHTS);
  });
  const abandoned = join(folder, "maker/net/onnx/.partial-old");
  mkdirSync(join(abandoned, ".."), { recursive: true });
  writeFileSync(abandoned, "half");
  utimesSync(abandoned, 0, 0);
  const script = `
    const { fetchModelFile } = await import("${pathToFileURL(join(ROOT, "dist/models/download.js"))}");
    const task = { signal: new AbortController().signal, report() {} };
    console.log(await fetchModelFile(...${JSON.stringify([FILE, settings])}, task));`;
  const runs = await Promise.all([1, 2].map(() => execa("node", ["--input-type=module", "-e", script])));
  for (const { stdout } of runs) expect(readFileSync(stdout).equals(WEIGHTS)).toBe(true);
  expect(files()).toEqual(["net.onnx"]);
});
