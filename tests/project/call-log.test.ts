import { appendFileSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { CallLog } from "../../src/project/call-log.ts";
import { Project } from "../../src/project/project.ts";
import { connect, LAUNCHER } from "../support/client.ts";
import { standInComfyUi } from "../support/comfyui.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { testEnvironment } from "../support/runtime.ts";

const entry = (fields) => ({
  time: "2027-01-01T00:00:00.000Z",
  tool: "t",
  arguments: {},
  outcome: "ok",
  duration_ms: 1,
  ...fields,
});

function newLog() {
  const project = new Project("default", scratchFolder());
  return { project, log: new CallLog(project), folder: join(project.ownFolder, "log") };
}

function command({ folder }, ...args) {
  return execa(process.execPath, [LAUNCHER, "--project", folder, ...args], {
    env: testEnvironment(),
    reject: false,
  });
}

test("a server's calls are logged with their outcomes, and summed up with the timeline and the queue", async () => {
  const { project, log } = newLog();
  const photo = await make("photo.png", "-f lavfi -i color=s=64x36 -frames:v 1");
  const comfy = await standInComfyUi({ stage: "pending" });
  const args = ["--project", project.folder, "--allow", join(photo, "..")];
  const { call } = await connect({ args, env: { COMFYUI_URL: comfy.url } });
  const { assets } = await call("organize_assets", { import: [photo] });
  await call("perform_edit", {
    operations: [{ type: "add_clip", track: 1, start_time: 0, asset_id: assets[0].id, duration: 2 }],
  });
  await call("validate_edit", { plan: { segments: [{ source: photo, duration: 1 }] } });
  await call("validate_edit", { plan: { segments: [{ source: "missing.mp4" }] } });
  await call("cancel_job", {});
  await call("prepare_generation", { workflow: { 1: { class_type: "SaveImage" } } });
  expect(log.calls().slice(2, 5)).toMatchObject([
    {
      tool: "validate_edit",
      outcome: "ok",
      arguments: { plan: { segments: [{ source: "[path]", duration: 1 }] } },
    },
    { tool: "validate_edit", outcome: "error", code: "source_unreadable" },
    { tool: "cancel_job", outcome: "error", code: "invalid_arguments" },
  ]);
  const [first, second] = log
    .calls()
    .slice(2, 4)
    .map(({ duration_ms }) => duration_ms);
  const metrics = JSON.parse((await command(project, "metrics", "--json")).stdout);
  expect(metrics).toMatchObject({ timeline_clips: 1, timeline_seconds: 2, queue_depth: 1 });
  expect(metrics.tools[0]).toEqual({
    tool: "validate_edit",
    calls: 2,
    error_rate: 0.5,
    mean_ms: expect.closeTo((first + second) / 2, 0),
  });
});

test("no path or secret is logged, whichever field holds it", () => {
  const { log } = newLog();
  const sent = {
    path: "private",
    import: ["private"],
    plan: '{"segments": [{"source": "private"}]}',
    nested: [
      {
        font_filename: "private",
        typo: "private.mov",
        other: "C:\\private",
        "/private": 1,
        api_key: "private",
      },
    ],
    query: "kept, at 1.5 s",
  };
  log.record(entry({ arguments: sent }));
  const [{ arguments: logged }] = log.calls();
  expect(JSON.stringify(logged)).not.toContain("private");
  expect(logged.query).toBe(sent.query);
});

test("servers that write at once lose no line, and the log keeps to its size", async () => {
  const { project, log, folder } = newLog();
  const writer = `
    const { CallLog } = await import(${JSON.stringify(pathToFileURL(join(ROOT, "dist/project/call-log.js")))});
    const [ownFolder, tool] = process.argv.slice(1);
    const long = Array(2).fill(Array(100).fill("word ".repeat(30)));
    for (let count = 0; count < 900; count++)
      new CallLog({ ownFolder }).record({ time: "", tool, arguments: long, outcome: "ok", duration_ms: count });`;
  const tools = ["a", "b", "c"];
  await Promise.all(
    tools.map((tool) =>
      execa(process.execPath, ["--input-type=module", "-e", writer, project.ownFolder, tool]),
    ),
  );
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  expect(sizes).toHaveLength(4);
  expect(Math.max(...sizes)).toBeLessThan(1.02e6);
  const calls = log.calls();
  expect(calls.length).toBeGreaterThan(1300);
  for (const tool of tools) {
    const counts = calls.filter((call) => call.tool === tool).map(({ duration_ms }) => duration_ms);
    expect(counts).toEqual(counts.map((_, index) => 900 - counts.length + index));
  }
});

test("a log that cannot be written fails no call", async () => {
  const { project, folder } = newLog();
  mkdirSync(project.ownFolder);
  writeFileSync(folder, "a file where the folder should be");
  const { raw } = await connect({ args: ["--project", project.folder] });
  expect((await raw("describe_plan")).isError).toBeFalsy();
});

test("log --follow shows new calls, past a damaged line and into the next file, until Ctrl-C", async () => {
  const { project, log, folder } = newLog();
  log.record(entry({ tool: "earlier" }));
  const following = command(project, "log", "--follow");
  let shown = "";
  following.stdout.on("data", (text) => {
    shown += text;
  });
  await vi.waitFor(() => expect(shown).toContain("earlier"), 60_000);
  appendFileSync(join(folder, readdirSync(folder)[0]), `${"{".repeat(1e6)}\n`);
  log.record(entry({ tool: "later", outcome: "error", code: "disk_full" }));
  await vi.waitFor(() => expect(shown).toContain("error disk_full"), 60_000);
  following.kill("SIGINT");
  expect((await following).stdout.split("\n")).toHaveLength(2);
  expect(readdirSync(folder)).toHaveLength(2);
});

test("a spreadsheet reads every CSV cell as text or a number", async () => {
  const { project, log } = newLog();
  log.record(entry({ tool: '=SUM(1,"2")', duration_ms: 2.5 }));
  const lines = (await command(project, "metrics", "--csv")).stdout.split("\n");
  expect(lines).toEqual(
    expect.arrayContaining(["metric,tool,value", `mean_ms,"'=SUM(1,""2"")",2.5`, "queue_depth,,0"]),
  );
});
