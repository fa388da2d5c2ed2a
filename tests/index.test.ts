import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import * as library from "../src/index.ts";
import { TOOLS } from "../src/tools/shared/list.ts";
import { terminal } from "./cli/terminal.ts";
import { ROOT, scratchFolder } from "./support/folders.ts";
import { countFrom, ffprobe, frameNumbers, H264, make, numberedClip } from "./support/media.ts";
import { testEnvironment } from "./support/runtime.ts";

const { analyzeVideo, Failure, readSettings, runEdit, Session, validateEdit } = library;
const session = new Session({ settings: readSettings(testEnvironment()) });

const functions = new Map(Object.entries(library));

test.each(TOOLS.filter(({ name }) => name !== "describe_plan"))(
  "$name is a function with its checks",
  async ({ name }) => {
    const call = functions.get(name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
    await expect(call({ surplus: 1 }, { session })).rejects.toThrow("surplus is not a field here");
  },
);

test("a timeline is built, and the command line exports it", async () => {
  const { cwd, env, run } = terminal();
  const options = { session: new Session({ settings: readSettings(env) }) };
  const { assets } = await library.organizeAssets({ import: [await numberedClip({ seconds: 1 })] }, options);
  const operations = [{ type: "add_clip", asset_id: assets[0].id, source_start: 0.5 }];
  expect(await library.performEdit({ operations }, options)).toMatchObject({ ok: true, duration: 0.5 });
  expect((await run(["export", "-o", "timeline.mp4"])).exitCode).toBe(0);
  expect(await frameNumbers(join(cwd, "timeline.mp4"))).toEqual(countFrom(15, 15));
});

test("arguments are checked as a tool's are, all at once", async () => {
  const failure = await analyzeVideo({ pth: "a.mp4", profile: "edit" }, { session }).catch((error) => error);
  expect(failure).toBeInstanceOf(Failure);
  expect(failure.problem.code).toBe("invalid_arguments");
  expect(failure.message).toMatch(/path is missing.*profile cannot be "edit".*pth is not a field/);
});

test("a mistake in a plan is a result, not a rejection", async () => {
  expect(await validateEdit({ plan: { segments: [] } }, { session })).toMatchObject({
    valid: false,
    errors: [{ code: "schema_invalid" }],
  });
});

describe("a render", () => {
  const request = async (first) => ({
    plan: {
      segments: [{ source: await numberedClip({ seconds: 1, first }), operations: [{ op: "vignette" }] }],
    },
    output_path: join(scratchFolder(), "out.mp4"),
  });

  test("reports progress that rises to 1", async () => {
    const seen = [];
    await runEdit(await request(0), { session, onProgress: ({ fraction }) => seen.push(fraction) });
    expect(seen).toEqual(seen.toSorted((a, b) => a - b));
    expect([seen.some((fraction) => fraction > 0 && fraction < 1), seen.at(-1)]).toEqual([true, 1]);
  });

  test("rejects with the reason of its signal", async () => {
    const stopper = new AbortController();
    const onProgress = ({ activity }) => activity === "rendering" && stopper.abort("changed my mind");
    await expect(runEdit(await request(100), { session, signal: stopper.signal, onProgress })).rejects.toBe(
      "changed my mind",
    );
  });
});

/** A program's folder with the packed tarball in it. Only what the package declares is linked beside it. */
async function installPacked() {
  const app = scratchFolder();
  const own = join(app, "node_modules/reelwright");
  mkdirSync(own, { recursive: true });
  const packed = await execa("npm", ["pack", "--ignore-scripts", "--offline", "--pack-destination", app], {
    cwd: ROOT,
  });
  await execa("tar", ["-xzf", join(app, packed.stdout.split("\n").at(-1)), "--strip-components=1"], {
    cwd: own,
  });
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(own, "package.json"), "utf8"));
  const names = new Set([...Object.keys({ ...dependencies, ...optionalDependencies }), "@types/node"]);
  for (const name of names) {
    const link = join(app, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), link, "junction");
  }
  writeFileSync(join(app, "package.json"), '{"type": "module"}');
  return app;
}

test("the example type-checks against the packed tarball, runs, and exits by itself", async () => {
  const cwd = await installPacked();
  copyFileSync(join(ROOT, "examples/highlights.ts"), join(cwd, "highlights.ts"));
  const mistakes = [
    'import { runEdit } from "reelwright";',
    "// @ts-expect-error",
    'await runEdit({ plan: { segments: [{ scene: "a#0" }] }, output_path: "out.mp4" });',
  ];
  writeFileSync(join(cwd, "mistakes.ts"), mistakes.join("\n"));
  const flags = "--strict --module nodenext --target es2023 --types node highlights.ts mistakes.ts";
  await execa("tsc", flags.split(" "), { cwd, preferLocal: true, localDir: ROOT });

  const shots = "testsrc2=s=256x144:d=1.2[a];mandelbrot=s=256x144,trim=duration=1.2[b];[a][b]concat";
  const footage = await make("shots.mp4", "-f lavfi -i", [shots], H264);
  const { stdout, stderr } = await execa(process.execPath, ["highlights.js", footage, "out.mp4"], {
    cwd,
    env: testEnvironment(),
  });
  expect(stdout).toBe(`Wrote ${join(cwd, "out.mp4")}: 2 s`);
  expect(stderr).toContain("100%");
  expect((await ffprobe(join(cwd, "out.mp4"))).video.nb_read_packets).toBe("50");
});
