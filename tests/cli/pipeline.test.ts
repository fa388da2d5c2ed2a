import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Result } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../support/folders.ts";
import { countFrom, ffprobe, frameNumbers, numberedClip } from "../support/media.ts";
import { says, standInOllama } from "../support/ollama.ts";
import { terminal } from "./terminal.ts";

const PLAN = {
  segments: [
    { scene_id: "b#0", duration: 0.5 },
    { scene_id: "a#0", start: 0.5 },
  ],
};
const PLAN_FRAMES = [...countFrom(512, 15), ...countFrom(15, 15)];

const a = await numberedClip({ name: "a.mp4", seconds: 1, sound: null });
const b = await numberedClip({ name: "b.mp4", seconds: 1, sound: null, first: 512 });

describe("after analyze", () => {
  const { cwd, run, json } = terminal();
  const saved = (name, text) => {
    writeFileSync(join(cwd, name), text);
    return name;
  };
  let analysed: Result;
  beforeAll(async () => {
    analysed = await run(["analyze", a, "gone.mp4", b]);
  });

  test("each file has its ids, a missing one fails the command, and a missing model is said once", () => {
    expect(analysed.stdout).toMatch(/a\.mp4 +0:01\.0 +256x144, 30 fps +1 scene +a#0\n.*b#0$/);
    expect(analysed.stderr).toMatch(/^error: .*gone\.mp4/m);
    expect(analysed.stderr.match(/No captions/g)).toHaveLength(1);
    expect(analysed.exitCode).toBe(1);
  });

  test("a plan saved by Notepad renders with those ids, and replaces a file only when told to", async () => {
    const plan = saved(
      "plan.json.txt",
      `\ufeff${JSON.stringify(PLAN, null, 2).replaceAll("\n", "\r\n")}\r\n`,
    );
    const first = await run(["render", plan, "-o", "out/cut.mp4"]);
    expect(first).toMatchObject({
      exitCode: 0,
      stdout: `Wrote ${join(cwd, "out/cut.mp4")}: 0:01.00, 256x144, 30 fps.`,
    });
    expect(await frameNumbers(join(cwd, "out/cut.mp4"))).toEqual(PLAN_FRAMES);
    expect(await run(["render", plan, "-o", "out/cut.mp4"])).toMatchObject({
      exitCode: 1,
      stdout: "",
      stderr: expect.stringContaining("pass --overwrite"),
    });
    expect((await json(["render", plan, "-o", "out/cut.mp4", "--overwrite"])).output.frames).toBe(30);
  });

  test("export waits for its file, in the format of the suffix", async () => {
    const plan = saved("export.json", JSON.stringify(PLAN));
    expect(await run(["export", plan, "-o", "cut.webm", "--width", "128"])).toMatchObject({
      exitCode: 0,
      stdout: `Wrote ${join(cwd, "cut.webm")}.`,
    });
    expect((await ffprobe(join(cwd, "cut.webm"))).video).toMatchObject({
      codec_name: "vp9",
      width: 128,
      nb_read_packets: "30",
    });
  });

  test("export warns of what another editor's format cannot carry", async () => {
    const input = JSON.stringify({ ...PLAN, post_operations: [{ op: "vignette" }] });
    expect(await run(["export", "-", "-o", "cut.edl"], { input })).toMatchObject({
      exitCode: 0,
      stdout: `Wrote ${join(cwd, "cut.edl")}.`,
      stderr: expect.stringMatching(/^warning: .*vignette/m),
    });
  });

  test("validate reads stdin, and names every error in a person's words", async () => {
    expect(await run(["validate", "-"], { input: JSON.stringify(PLAN) })).toMatchObject({
      exitCode: 0,
      stdout: "The plan is valid: 0:01.00, 256x144, 30 fps.",
    });
    const input = JSON.stringify({ segments: [{ scene_id: "c#0" }, { scene_id: "a#0", strat: 1 }] });
    const { exitCode, stdout, stderr } = await run(["validate", "-"], { input });
    expect([exitCode, stdout]).toEqual([1, "The plan has 2 errors."]);
    expect(stderr).toContain("error: segments[1]: strat is not a field here");
    expect(stderr).toContain("Take ids from `reelwright catalog`");
  });

  test("the catalog is a list, JSON, or a page with its keyframes inside", async () => {
    expect((await run(["catalog"])).stdout).toMatch(
      /a\.mp4\n {2}a#0 {2}0:00\.00 to 0:01\.00.*\n\n.*b\.mp4\n {2}b#0/,
    );
    const { output_path, scenes } = await json(["catalog", "--html", "page"]);
    expect(scenes.map(({ id }) => id)).toEqual(["a#0", "b#0"]);
    expect(output_path).toBe(join(cwd, "page.html"));
    expect(readFileSync(output_path, "utf8").match(/src="data:image\/jpeg;base64,\/9j\//g)).toHaveLength(2);
  });

  test.each(["render", "export"])("Ctrl-C stops %s and leaves nothing behind", async (command) => {
    const slow = {
      segments: [{ source: a, operations: [{ op: "speed_change", speed: 0.01 }] }],
      post_operations: [{ op: "film_grain" }],
      output: { width: 1920, height: 1080 },
    };
    const rendering = run([command, saved("slow.json", JSON.stringify(slow)), "-o", `${command}/out.mp4`]);
    await expect.poll(() => existsSync(join(cwd, command)), { timeout: 60_000 }).toBe(true);
    await once(rendering.stderr, "data");
    rendering.kill("SIGINT");
    const { exitCode, stderr } = await rendering;
    expect(stderr).toMatch(/^( +\d+% {2}[\w :]+\n)+Stopped\.$/);
    expect(exitCode).toBe(130);
    expect(readdirSync(join(cwd, command))).toEqual([]);
  });

  test("clearing the cache keeps the ids", async () => {
    expect((await json(["cache"])).bytes).toBeGreaterThan(0);
    expect(await json(["cache", "clear"])).toMatchObject({ entries: 0, bytes: 0 });
    expect((await json(["validate", "-"], { input: JSON.stringify(PLAN) })).valid).toBe(true);
  });
});

test("a new analysis replaces what the catalog lists, unless it is added, and earlier ids still work", async () => {
  const { run, json } = terminal();
  await run(["analyze", a]);
  await run(["analyze", b]);
  const input = JSON.stringify(PLAN);
  const listed = async () => new Set((await json(["catalog"])).scenes.map(({ source }) => source));
  expect(await listed()).toEqual(new Set([b]));
  expect((await json(["validate", "-"], { input })).valid).toBe(true);
  await run(["analyze", "--add", a]);
  expect(await listed()).toEqual(new Set([a, b]));
});

test("transcript gives sentences, or the words between two times", async () => {
  const { run, json } = terminal();
  const speech = join(ROOT, "fixtures/speech.opus");
  expect((await run(["transcript", speech])).stdout).toMatch(
    /^start +end +words +text\n0:0\d\.\d\d +0:\d\d\.\d\d +0-\d+ +\w+/,
  );
  const { words } = await json(["transcript", speech, "--start", "0:08", "--end", "10", "--words"]);
  expect(words[0].index).toBeGreaterThan(0);
  expect(words.some(({ start }) => start > 8 && start < 10)).toBe(true);
});

test("auto renders a model's plan, and saves one that renders anywhere", async () => {
  const { host } = await standInOllama({
    models: { writer: { capabilities: ["completion"] } },
    chat: () => says(PLAN),
  });
  const { cwd, run } = terminal({ OLLAMA_HOST: host });
  const { exitCode, stdout } = await run([
    "auto",
    a,
    b,
    "--brief",
    "B, then A",
    "-o",
    "out.mp4",
    "--save-plan",
    "plan.json",
  ]);
  expect([exitCode, stdout.split("\n")[0]]).toEqual([0, "writer planned the edit in 1 round."]);
  expect(await frameNumbers(join(cwd, "out.mp4"))).toEqual(PLAN_FRAMES);
  expect((await terminal().json(["validate", join(cwd, "plan.json")])).output.frames).toBe(30);
});

test("with --json, a failure is JSON too", async () => {
  const { exitCode, stdout } = await terminal().run(["catalog", "--json"]);
  expect([exitCode, JSON.parse(stdout).errors[0].code]).toEqual([1, "nothing_analysed"]);
});

test("doctor fails when FFmpeg does", async () => {
  const { exitCode, stdout } = await terminal({ REELWRIGHT_FFMPEG: join(ROOT, "no-ffmpeg") }).run(["doctor"]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^failed +FFmpeg +No usable FFmpeg.*reelwright setup/);
});

test.each([
  [["render", "plan.json"], "--output"],
  [["analyze", "a.mp4", "--profile", "quick"], "full, editing"],
  [["transcript", "a.mp4", "--start", "soon"], "must be a time"],
])("misuse exits with 2: %j", async (args, hint) => {
  expect(await terminal().run(args)).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining(hint),
  });
});
