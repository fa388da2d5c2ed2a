import { spawnSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sum } from "../../src/core/numbers.ts";
import { codesOf, connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { ffprobe, H264 } from "../support/media.ts";
import { expectFrames, gatedFfmpeg, planFor, quietClip, STEPS } from "./faults-rig.ts";

const [clip, other, noise] = await Promise.all([
  quietClip(),
  quietClip({ first: 500 }),
  quietClip({ seconds: 9, encode: `-vf noise=alls=80:allf=t ${H264}` }),
]);
const LARGE_PLAN = { segments: [0.1, 3.1, 6.1].map((start) => ({ source: noise, start, duration: 2.5 })) };

function copyOf(source) {
  const path = join(scratchFolder(), "take.mp4");
  copyFileSync(source, path);
  return path;
}

async function heldRender(source) {
  const gate = await gatedFfmpeg();
  gate.close(STEPS.span);
  const server = await connect({ env: gate.env });
  const input = { plan: planFor(source), output_path: join(scratchFolder(), "out.mp4") };
  const { job_id } = await server.call("run_edit", { ...input, wait_seconds: 0 });
  await gate.held();
  const resume = () => {
    gate.open();
    return server.call("inspect_job_status", { job_id });
  };
  return { server, input, resume };
}

describe.skipIf(process.platform === "win32").concurrent("a source", () => {
  test("that changes, moves or vanishes after analysis is never taken for what was analysed", async () => {
    const path = copyOf(clip);
    const server = await connect();
    const plan = { segments: [{ scene_id: "take#0", start: 0.1, duration: 1 }] };
    const codes = async () => codesOf(await server.call("run_edit", { plan, output_path: "out.mp4" }));
    await server.call("analyze_video", { path });
    copyFileSync(other, path);
    expect(await codes()).toEqual(["source_changed"]);
    rmSync(path);
    expect(await codes()).toEqual(["source_unreadable"]);
    const moved = copyOf(clip);
    await server.call("analyze_video", { path: moved });
    await expectFrames((await server.render(plan)).output_path);
  });

  test("that changes during a render gives no output, and leaves nothing wrong in the cache", async () => {
    const path = copyOf(clip);
    const { server, input, resume } = await heldRender(path);
    copyFileSync(other, path);
    expect(codesOf(await resume())).toEqual(["source_changed"]);
    expect(existsSync(input.output_path)).toBe(false);
    await expectFrames((await server.render(planFor(clip))).output_path);
  });

  test("that moves during a render is named", async () => {
    const path = copyOf(clip);
    const { resume } = await heldRender(path);
    renameSync(path, `${path}.moved`);
    expect((await resume()).errors).toMatchObject([{ code: "source_unreadable", value: path }]);
  });

  test("that changes during analysis does not lend its scenes to the original", async () => {
    const gate = await gatedFfmpeg();
    gate.close(STEPS.shots);
    const server = await connect({ env: gate.env });
    const path = copyOf(clip);
    const { job_id } = await server.call("analyze_video", { path, wait_seconds: 0 });
    await gate.held();
    copyFileSync(noise, path);
    gate.open();
    expect(codesOf(await server.call("inspect_job_status", { job_id }))).toEqual(["source_changed"]);
    expect(codesOf(await server.call("build_catalog", { sources: [clip] }))).toEqual(["not_analysed"]);
  });
});

describe.skipIf(process.platform === "win32").concurrent("the cache", () => {
  test("is rebuilt when its index or its files are damaged", async () => {
    let server = await connect();
    const cache = join(server.home, "cache");
    await server.render(planFor(clip));
    for (const name of readdirSync(join(cache, "files")))
      writeFileSync(join(cache, "files", name), "rubbish");
    await expectFrames((await server.render(planFor(clip))).output_path);
    await server.client.close();
    for (const name of readdirSync(cache).filter((name) => name.includes("sqlite"))) {
      writeFileSync(join(cache, name), Buffer.alloc(8192, "rubbish"));
    }
    server = await connect({ env: { REELWRIGHT_HOME: server.home } });
    await expectFrames((await server.render(planFor(clip))).output_path);
  });

  test("may be deleted in mid-render, and fills again", async () => {
    const { server, input, resume } = await heldRender(clip);
    rmSync(join(server.home, "cache"), { recursive: true });
    expect(await resume()).toMatchObject({ status: "done", errors: [] });
    await expectFrames(input.output_path);
    const next = await connect({ env: { REELWRIGHT_HOME: server.home } });
    expect((await next.render(input.plan)).output.frames_cached).toBe(30);
  });

  test("keeps to its limit through a render that is larger", async () => {
    const server = await connect({ env: { REELWRIGHT_CACHE_MB: "0.6" } });
    const { output_path } = await server.render(LARGE_PLAN);
    expect(statSync(output_path).size).toBeGreaterThan(600_000);
    expect((await ffprobe(output_path)).video.nb_read_packets).toBe("225");
    const files = join(server.home, "cache/files");
    const kept = sum(readdirSync(files).map((name) => statSync(join(files, name)).size));
    expect(kept).toBeGreaterThan(0);
    expect(kept).toBeLessThanOrEqual(600_000);
  });
});

/** Runs a command with a small disk at `folder`, which only it sees. */
function withSmallDisk(folder, size) {
  return ["unshare", "-rm", "sh", "-c", `mount -t tmpfs -o size=${size} small "$0" && exec "$@"`, folder];
}

const [probe, ...probeArgs] = [...withSmallDisk(scratchFolder(), "4k"), "true"];

describe.skipIf(spawnSync(probe, probeArgs).status !== 0).concurrent("a full disk", () => {
  async function serverWith(size, env = () => ({})) {
    const folder = scratchFolder();
    const server = await connect({
      command: [...withSmallDisk(folder, size), process.execPath],
      env: env(folder),
    });
    return { server, folder, seen: `/proc/${server.pid}/root${folder}` };
  }

  test("under the output is a clear error, and the old output stays", async () => {
    const { server, folder, seen } = await serverWith("128k");
    writeFileSync(join(seen, "out.mp4"), "the old cut");
    const input = { plan: LARGE_PLAN, output_path: join(folder, "out.mp4"), overwrite: true };
    expect(codesOf(await server.call("run_edit", input))).toEqual(["disk_full"]);
    expect(readdirSync(seen)).toEqual(["out.mp4"]);
    expect(readFileSync(join(seen, "out.mp4"), "utf8")).toBe("the old cut");
  });

  test("under the home is a clear error, at the start or later, and passes once there is room", async () => {
    const { server, seen } = await serverWith("8m", (folder) => ({ REELWRIGHT_HOME: folder }));
    const fill = () => expect(() => writeFileSync(join(seen, "filler"), Buffer.alloc(9e6))).toThrow(/ENOSPC/);
    for (const start of [0.1, 0.2]) {
      const input = { plan: planFor(clip, start), output_path: join(scratchFolder(), "out.mp4") };
      fill();
      expect((await server.call("run_edit", input)).errors).toMatchObject([{ code: "disk_full" }]);
      rmSync(join(seen, "filler"));
      await expectFrames((await server.call("run_edit", input)).output_path, start * 30);
    }
  });
});

test.skipIf(process.platform === "win32")("what this user may not write or read is named", async () => {
  // Root obeys a file's mode once it gives up these capabilities.
  const asUser = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const server = await connect({ command: [...asUser, process.execPath] });
  const folder = scratchFolder();
  const output_path = join(folder, "out.mp4");
  writeFileSync(output_path, "the old cut");
  chmodSync(folder, 0o555);
  const refused = await server.call("run_edit", { plan: planFor(clip), output_path, overwrite: true });
  chmodSync(folder, 0o755);
  expect(codesOf(refused)).toEqual(["output_unwritable"]);
  expect(readFileSync(output_path, "utf8")).toBe("the old cut");

  const path = copyOf(clip);
  chmodSync(path, 0);
  const { errors } = await server.call("analyze_video", { path });
  expect(errors).toMatchObject([
    { code: "source_unreadable", message: expect.stringMatching(/permissions/) },
  ]);
});
