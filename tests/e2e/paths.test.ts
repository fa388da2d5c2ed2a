import {
  copyFileSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { joined } from "../media/bytes.ts";
import { codesOf, connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { ffprobe } from "../support/media.ts";
import { expectFrames, planFor, quietClip } from "./faults-rig.ts";

const userFolder = scratchFolder();
const [server, clip] = await Promise.all([
  connect({ env: { HOME: userFolder, USERPROFILE: userFolder } }),
  quietClip(),
]);

function copyAt(...parts) {
  const path = join(...parts);
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync(clip, path);
  return path;
}

const run = (source, output_path, more = {}, on = server) =>
  on.call("run_edit", { plan: planFor(source), output_path, ...more });

describe.skipIf(process.platform === "win32").concurrent("paths as they are typed", () => {
  const AWKWARD = `-y it's "50%" [a,b];c=d #1 %03d 日本語 🎬 $HOME \\ *?`;

  test("any name serves as a source, an output and the home", async () => {
    const own = await connect({ env: { REELWRIGHT_HOME: join(scratchFolder(), AWKWARD) } });
    const source = copyAt(own.cwd, `${AWKWARD}.MP4`);
    expect(await own.call("analyze_video", { path: `${AWKWARD}.MP4` })).toMatchObject({
      source,
      duration: 2,
    });
    const [{ id }] = (await own.call("build_catalog")).scenes;
    const plan = { segments: [{ scene_id: id, start: 0.1, duration: 1 }] };
    const { output_path } = await own.render(plan, `${AWKWARD}/${AWKWARD}.mp4`);
    expect(output_path).toBe(join(own.cwd, AWKWARD, `${AWKWARD}.mp4`));
    await expectFrames(output_path);
  });

  test("any name serves for recordings that were joined", async () => {
    const half = await quietClip({ name: "half.ts" });
    await expectFrames(
      (await server.render(planFor(await joined(`${AWKWARD}.ts`, half, half), 2.1))).output_path,
    );
  });

  test("a name that looks like a protocol or an option is a file", async () => {
    const names = ["concat:a|b.mp4", "pipe:0", "-i", "data:x.mp4"];
    for (const name of names) copyAt(server.cwd, name);
    const { output_path } = await server.render(
      { segments: names.map((source) => ({ source, end: 0.2 })) },
      "pipe:1",
    );
    expect(output_path).toBe(join(server.cwd, "pipe:1.mp4"));
    expect((await ffprobe(output_path)).video.nb_read_packets).toBe("24");
  });

  test("~ and file:// serve as sources and as outputs", async () => {
    const source = copyAt(userFolder, "My Clips/take #1.mp4");
    const output = join(userFolder, "My Cuts/a b.mp4");
    expect(await run("~/My Clips/take #1.mp4", pathToFileURL(output).href)).toMatchObject({
      output_path: output,
    });
    expect(await run(pathToFileURL(source).href, "'~/My Cuts/a b.mp4'")).toMatchObject({
      output_path: output,
    });
    await expectFrames(output);
  });

  test("a plan may be JSON text, with numbers as text and times as on a clock", async () => {
    const plan = JSON.stringify({ segments: [{ source: clip, start: "0:00.5", end: "1.5" }] });
    const input = { plan, output_path: "text.mp4", overwrite: "false", wait_seconds: "170" };
    await expectFrames((await server.call("run_edit", input)).output_path, 15);
  });
});

describe.concurrent("an output", () => {
  test("is never a source, by any name, link or suffix", async () => {
    const folder = scratchFolder();
    const source = copyAt(folder, "take.mp4");
    symlinkSync(source, join(folder, "soft.mp4"));
    linkSync(source, join(folder, "hard.mp4"));
    symlinkSync(folder, join(folder, "again"));
    for (const name of [
      "take.mp4",
      "take.mov",
      "take",
      "take.MP4",
      "soft.mp4",
      "hard.mp4",
      "again/take.mp4",
      "x/../take.mp4",
    ]) {
      const result = await run(source, `${folder}/${name}`, { overwrite: true });
      expect([name, result.output_path, ...codesOf(result)]).toEqual([name, null, "output_is_source"]);
    }
    expect(readFileSync(source)).toEqual(readFileSync(clip));
  });

  test("is never footage that was analysed, even if the plan does not use it", async () => {
    const footage = copyAt(scratchFolder(), "CAMERA.MP4");
    await server.call("analyze_video", { path: footage });
    expect(codesOf(await run(clip, footage, { overwrite: true }))).toEqual(["output_is_source"]);
  });

  test("replaces only this server's own unchanged render, unless told to", async () => {
    const path = join(scratchFolder(), "cut.mp4");
    expect(codesOf(await run(clip, path))).toEqual([]);
    expect(codesOf(await run(clip, path))).toEqual([]);
    expect(codesOf(await run(path, path, { overwrite: true }))).toEqual(["output_is_source"]);
    const other = await connect({ env: { REELWRIGHT_HOME: server.home } });
    expect(codesOf(await run(clip, path, {}, other))).toEqual(["output_exists"]);
    writeFileSync(path, "changed by hand");
    expect(codesOf(await run(clip, path))).toEqual(["output_exists"]);
    expect(readFileSync(path, "utf8")).toBe("changed by hand");
    await expectFrames((await run(clip, path, { overwrite: true })).output_path);
  });

  test.for([
    ["a folder", (folder) => folder],
    ["a folder that is yet to be made", (folder) => `${folder}/new/`],
    ["under a file", () => join(clip, "out.mp4")],
    ["too long a name", (folder) => join(folder, "a".repeat(300))],
    ["a URL", () => "s3://bucket/out.mp4"],
    ["blank", () => " "],
  ])("that is %s is refused", async ([, pathIn]) => {
    const folder = scratchFolder();
    expect(codesOf(await run(clip, pathIn(folder)))).toEqual(["output_unwritable"]);
    expect(readdirSync(folder)).toEqual([]);
  });
});

test.concurrent("--project and --allow keep every read and write inside their folders", async () => {
  const [project, allowed, outside] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const confined = await connect({ args: ["--project", project, "--allow", allowed] });
  const [inside, other] = [copyAt(allowed, "a.mp4"), copyAt(outside, "b.mp4")];
  const neighbour = copyAt(`${allowed}-more`, "c.mp4");
  symlinkSync(outside, join(project, "door"));
  symlinkSync(other, join(allowed, "link.mp4"));
  writeFileSync(join(outside, "plan.json"), JSON.stringify(planFor(inside)));
  expect(await run(inside, "cuts/a", {}, confined)).toMatchObject({
    output_path: join(project, "cuts/a.mp4"),
  });

  const withOperation = (operation) => ({ ...planFor(inside), post_operations: [operation] });
  const refused = [
    ...[other, neighbour, "door/b.mp4", join(allowed, "link.mp4"), "../x.mp4"].map((path) => [
      "analyze_video",
      { path },
    ]),
    ...[join(outside, "x.mp4"), "door/new/x.mp4", "../x"].map((output_path) => [
      "run_edit",
      { plan: planFor(inside), output_path },
    ]),
    ...[
      planFor(other),
      join(outside, "plan.json"),
      { ...planFor(inside), music_bed: { source: other } },
      withOperation({ op: "image_overlay", source: other }),
      withOperation({ op: "text_overlay", text: "Hi", font_filename: join(outside, "a.ttf") }),
    ].map((plan) => ["validate_edit", { plan }]),
  ];
  for (const [tool, input] of refused) {
    expect(codesOf(await confined.call(tool, input)), JSON.stringify(input)).toEqual(["path_not_allowed"]);
  }
  expect(readdirSync(outside)).toEqual(["b.mp4", "plan.json"]);
});
