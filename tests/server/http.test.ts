import { copyFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join, relative } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { TOOLS } from "../../src/tools/shared/list.ts";
import { codesOf, LAUNCHER } from "../support/client.ts";
import { standInComfyUi } from "../support/comfyui.ts";
import { scratchFolder } from "../support/folders.ts";
import { connectHttp } from "../support/http-client.ts";
import { countFrom, frameNumbers, make, numberedClip } from "../support/media.ts";
import { testEnvironment } from "../support/runtime.ts";

const [allowed, outside] = [scratchFolder(), scratchFolder()];
const comfy = await standInComfyUi();
const server = await connectHttp({ args: ["--allow", allowed], env: { COMFYUI_URL: comfy.url } });
const clip = await numberedClip({ seconds: 1 });
const source = join(allowed, "clip.mp4");
copyFileSync(clip, source);

/** The status of a ping. */
function statusOf(headers, url = server.url) {
  const accept = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers: { ...accept, ...headers } }, (reply) =>
      resolve(reply.resume().statusCode),
    )
      .on("error", reject)
      .end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }));
  });
}

test("the 1.x client renders, with progress", async () => {
  const progress = [];
  const plan = { segments: [{ source, start: 0.5 }] };
  const onprogress = (update) => progress.push(update);
  const { output_path } = await server.call("run_edit", { plan, output_path: "cut" }, { onprogress });
  expect(await frameNumbers(output_path)).toEqual(countFrom(15, 15));
  expect(progress).not.toEqual([]);
});

test.each(["legacy", "auto"])("the v2 client, negotiating in %s mode, gets every tool", async (mode) => {
  const client = new Client({ name: "tests", version: "2" }, { versionNegotiation: { mode } });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } }),
  );
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(TOOLS.map(({ name }) => name));
  const reply = await client.callTool({
    name: "validate_edit",
    arguments: { plan: { segments: [{ source }] } },
  });
  expect(reply.structuredContent.valid).toBe(true);
  expect(client.getNegotiatedProtocolVersion() >= "2026").toBe(mode === "auto");
  await client.close();
});

test("a request needs the token, a local Host and no foreign Origin", async () => {
  const { headers, url } = server;
  expect(new URL(url).hostname).toBe("127.0.0.1");
  expect(await statusOf(headers)).toBe(200);
  expect(await statusOf({ ...headers, Origin: "http://localhost:6274" })).toBe(200);
  for (const Authorization of ["", "Bearer", "Bearer wrong", headers.Authorization.slice(0, -1)])
    expect(await statusOf({ Authorization })).toBe(401);
  expect(await statusOf({}, `${url}?token=${headers.Authorization.slice(7)}`)).toBe(401);
  for (const foreign of [
    { Host: "example.test" },
    { Origin: "http://localhost.example.test" },
    { Origin: "null" },
  ])
    expect(await statusOf({ ...headers, ...foreign })).toBe(403);
  expect(await statusOf(headers, new URL("/other", url))).toBe(404);
});

test.each([
  ["a port that is taken", {}, "Choose another with --port"],
  ["a short token", { REELWRIGHT_TOKEN: "abc" }, "at least 16"],
])("%s stops the start, with the fix", async (_, env, fix) => {
  const args = [LAUNCHER, "serve", "--http", "--port", new URL(server.url).port];
  const { exitCode, stderr } = await execa(process.execPath, args, {
    env: testEnvironment(env),
    reject: false,
  });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(fix)]);
});

test("it is confined even when no folder is named", async () => {
  const bare = await connectHttp({ project: false });
  expect(codesOf(await bare.call("validate_edit", { plan: { segments: [{ source }] } }))).toEqual([
    "path_not_allowed",
  ]);
});

describe("no field leads outside", async () => {
  copyFileSync(clip, join(outside, "clip.mp4"));
  copyFileSync(await make("logo.png", "-f lavfi -i color=s=16x16 -frames:v 1"), join(outside, "logo.png"));
  writeFileSync(join(outside, "plan.json"), JSON.stringify({ segments: [{ source }] }));
  writeFileSync(join(outside, "font.ttf"), "");
  symlinkSync(outside, join(server.cwd, "link"));
  const before = readdirSync(outside);
  const plan = { segments: [{ source }] };
  const planWith = (fields) => ["validate_edit", { plan: { ...plan, ...fields } }];
  const operation = (fields) => planWith({ post_operations: [fields] });
  const calls = {
    "a path": (at) => ["analyze_video", { path: at("clip.mp4") }],
    "a folder": (at) => ["analyze_video", { path: at("") }],
    "a transcript's source": (at) => ["get_transcript", { source: at("clip.mp4") }],
    "a plan file": (at) => ["validate_edit", { plan: at("plan.json") }],
    "a segment": (at) => planWith({ segments: [{ source: at("clip.mp4") }] }),
    "an overlay": (at) => planWith({ overlays: [{ source: at("clip.mp4"), at: 0 }] }),
    music: (at) => planWith({ music_bed: { source: at("clip.mp4") } }),
    "an image": (at) => operation({ op: "image_overlay", source: at("logo.png") }),
    "a full image": (at) => operation({ op: "full_image_overlay", source: at("logo.png") }),
    "a font": (at) => operation({ op: "text_overlay", text: "a", font_filename: at("font.ttf") }),
    "a render": (at) => ["run_edit", { plan, output_path: at("new/out.mp4") }],
    "an export": (at) => ["prepare_export", { plan, output_path: at("out.otio") }],
    "an import": (at) => ["organize_assets", { import: [at("clip.mp4")] }],
    "a relink": (at) => ["organize_assets", { relink: [{ asset_id: "asset_001", path: at("clip.mp4") }] }],
    "media to inspect": (at) => ["inspect_media", { path: at("clip.mp4") }],
    "a workflow": (at) => ["prepare_generation", { workflow: at("plan.json") }],
  };

  test.each(Object.keys(calls))("%s", async (field) => {
    for (const folder of [outside, relative(server.cwd, outside), "link", `file://${outside}`]) {
      const reply = await server.call(...calls[field]((name) => `${folder}/${name}`));
      expect(codesOf(reply), folder).toEqual(["path_not_allowed"]);
    }
    expect(readdirSync(outside)).toEqual(before);
  });

  test("a link among a folder's files", async () => {
    symlinkSync(join(outside, "clip.mp4"), join(allowed, "linked.mp4"));
    const reply = await server.call("organize_assets", { import: [allowed] });
    expect(reply.assets.map(({ path }) => path)).toEqual([source]);
    expect(codesOf(reply)).toEqual(["path_not_allowed"]);
  });

  test("a project's name", async () => {
    for (const name of [outside, relative(join(server.home, "projects"), outside), ".."])
      expect((await server.raw("open_project", { name })).isError, name).toBe(true);
    expect(readdirSync(outside)).toEqual(before);
  });
});
