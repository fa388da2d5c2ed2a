import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CLOSED_HOST } from "../../scripts/closed-port.ts";
import { analyzeVideo, runEdit, Session } from "../../src/index.ts";
import { findBinaries } from "../../src/media/binaries.ts";
import { headerOf } from "../../src/render/headers.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import {
  eventually,
  expectFrames,
  gatedFfmpeg,
  isRunning,
  planFor,
  quietClip,
  STEPS,
} from "../e2e/faults-rig.ts";
import { codesOf, connect } from "../support/client.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";
import { countFrom, frameNumbers } from "../support/media.ts";
import { testEnvironment } from "../support/runtime.ts";
import { doneBy, hasRedis, PASSWORD, reelwright, startCluster } from "./rig.ts";

const clips = await Promise.all([0, 100, 200].map((first) => quietClip({ first, seconds: 3 })));

function sessionWith(env) {
  return new Session({ settings: readSettings(testEnvironment(env)) });
}

function render(session, plan, signal = undefined) {
  return runEdit({ plan, output_path: join(scratchFolder(), "out.mp4") }, { session, signal });
}

/** A cluster with one clip, and one worker whose FFmpeg waits at a step. */
async function heldAt(step) {
  const [cluster, gate] = [await startCluster(), await gatedFfmpeg()];
  const worker = await cluster.startWorker(gate.env);
  gate.close(step);
  return { cluster, gate, worker, source: cluster.share(clips[0], "a.mp4") };
}

// Most of these wait for Redis or for a timer, so they run side by side.
describe.skipIf(!hasRedis).concurrent("with a queue", () => {
  it("a Redis that restarts, and has forgotten every job, loses no render", async () => {
    const { cluster, gate, worker, source } = await heldAt(STEPS.span);
    const rendering = render(sessionWith(cluster.env), planFor(source));
    await gate.held();
    await cluster.stopRedis();
    await worker.says(/Waiting for Redis/);
    await cluster.startRedis();
    gate.open();
    const { output, output_path } = await rendering;
    expect(output.frames_from_workers).toBe(30);
    await expectFrames(output_path);
    expect(worker.log).not.toContain(PASSWORD);
  });

  it("a cancel stops the worker's FFmpeg, and the same render then comes out whole", async () => {
    const { cluster, gate, worker, source } = await heldAt(STEPS.span);
    const [session, stopper] = [sessionWith(cluster.env), new AbortController()];
    const cancelled = render(session, planFor(source), stopper.signal);
    const ffmpeg = await gate.held();
    stopper.abort(new Error("Stop"));
    await expect(cancelled).rejects.toThrow("Stop");
    await worker.says(/span \w+ cancelled/);
    expect(isRunning(ffmpeg)).toBe(false);
    gate.open();
    await expectFrames((await render(session, planFor(source))).output_path);
    expect(cluster.inTransit()).toEqual([]);
  });

  it("what a worker finishes for a killed server serves the next, and two servers share one job", async () => {
    const { cluster, gate, worker, source } = await heldAt(STEPS.span);
    const server = await connect({ env: cluster.env });
    server.render(planFor(source)).catch(() => {});
    await gate.held();
    process.kill(server.pid, "SIGKILL");
    gate.open();
    await worker.says(/span \w+ done/);
    await expectFrames((await render(sessionWith(cluster.env), planFor(source))).output_path);
    expect(doneBy(worker)).toEqual(["span"]);

    const both = [0, 1].map(() => render(sessionWith(cluster.env), planFor(source, 0.2)));
    for (const { output_path } of await Promise.all(both)) await expectFrames(output_path, 6);
  });

  it("a worker that is told to stop hands its job back", async () => {
    const { cluster, gate, worker, source } = await heldAt(STEPS.span);
    const rendering = render(sessionWith(cluster.env), planFor(source));
    await gate.held();
    await cluster.startWorker();
    expect(await worker.kill("SIGTERM")).toEqual([0, null]);
    expect(worker.log).toMatch(/handed back/);
    await expectFrames((await rendering).output_path);
  });

  it("neither a render nor one file waits behind a library, and a draft goes before other renders", async () => {
    const { cluster, gate, worker, source } = await heldAt(STEPS.shots);
    const session = sessionWith(cluster.env);
    cluster.share(clips[1], "b.mp4");
    const library = analyzeVideo({ path: cluster.shared }, { session });
    await gate.held();
    await expectFrames((await render(session, planFor(source))).output_path);
    const single = analyzeVideo({ path: cluster.share(clips[2], "c.mp4") }, { session });
    await eventually(() => expect(cluster.inTransit()).toHaveLength(3));
    gate.open();
    await Promise.all([library, single]);
    const opened = gate.runs().flatMap((run) => /skip_loop_filter.*\/(\w)\.mp4/.exec(run)?.[1] ?? []);
    expect([...new Set(opened)][1]).toBe("c");

    gate.close(STEPS.span);
    const long = { segments: clips.map((_, at) => ({ source, start: 0.1 * (at + 1), duration: 2.5 })) };
    const final = render(session, long);
    await eventually(() => expect(cluster.inTransit()).toHaveLength(3));
    const draft = render(session, { ...planFor(source), output: { quality: "draft" } });
    await eventually(() => expect(cluster.inTransit()).toHaveLength(4));
    gate.open();
    await Promise.all([final, draft]);
    const presets = gate.runs().flatMap((run) => /-preset (\w+)/.exec(run)?.[1] ?? []);
    expect(presets.slice(-2)).toEqual(["superfast", "superfast"]);
    expect(doneBy(worker).filter((name) => name === "span")).toHaveLength(5);
  });

  it("spans whose header is not this machine's are encoded again here, like a source outside the folder", async () => {
    const cluster = await startCluster();
    const [folder, binaries] = [scratchFolder(), await findBinaries()];
    const script = `#!/bin/bash\nexec '${binaries.ffmpeg}' "\${@/stitchable=1/stitchable=1:cabac=0}"`;
    writeFileSync(join(folder, "ffmpeg"), script, { mode: 0o755 });
    symlinkSync(binaries.ffprobe, join(folder, "ffprobe"));
    const worker = await cluster.startWorker({ REELWRIGHT_FFMPEG: join(folder, "ffmpeg") });
    const inside = cluster.share(clips[0], "a.mp4");
    symlinkSync(clips[2], join(cluster.shared, "link.mp4"));
    const sources = [inside, clips[1], join(cluster.shared, "link.mp4")];
    const segments = sources.map((source) => ({
      source,
      start: 0.1,
      duration: 2.5,
      operations: [{ op: "vignette", strength: 0.01 }],
    }));
    const { output, output_path } = await render(sessionWith(cluster.env), { segments });
    expect(doneBy(worker)).toEqual(["span"]);
    expect(output).toMatchObject({ frames_encoded: 225, frames_from_workers: 0 });
    expect(await frameNumbers(output_path)).toEqual([3, 103, 203].flatMap((first) => countFrom(first, 75)));
    const local = await render(sessionWith({}), { segments });
    expect(await headerOf(output_path)).toBe(await headerOf(local.output_path));
  });

  it("says that no worker is alive, and names one of another version", async () => {
    const cluster = await startCluster();
    const copy = scratchFolder();
    for (const name of ["bin", "dist"]) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
    writeFileSync(join(copy, "package.json"), JSON.stringify({ type: "module", version: "99.0.0" }));
    const stranger = await cluster.startWorker({}, join(copy, "bin/reelwright.js"));
    const source = cluster.share(clips[0], "a.mp4");
    const server = await connect({ env: cluster.env });
    const replies = await Promise.all([
      server.call("analyze_video", { path: cluster.shared }),
      server.call("run_edit", { plan: planFor(source), output_path: "out.mp4" }),
    ]);
    for (const reply of replies) {
      expect(codesOf(reply)).toEqual(["no_workers"]);
      expect(reply.errors[0].message).toContain("99.0.0");
    }
    expect(doneBy(stranger)).toEqual([]);
  });

  it("says that Redis refuses or is away, and shows the password nowhere", async () => {
    const cluster = await startCluster();
    const source = cluster.share(clips[0], "a.mp4");
    const wrong = { ...cluster.env, REELWRIGHT_QUEUE: cluster.env.REELWRIGHT_QUEUE.replace("w0rd", "word") };
    const [worker, doctor] = [reelwright(["worker"], wrong), reelwright(["doctor"], wrong)];
    await Promise.all([worker.says(/Waiting for Redis at 127.0.0.1:\d+: WRONGPASS/), doctor.ended]);
    expect(doctor.log).toMatch(/failed +Workers +Redis at .*WRONGPASS/);
    await worker.kill();

    await cluster.stopRedis();
    const server = await connect({ env: cluster.env });
    const reply = await server.call("analyze_video", { path: source });
    expect(codesOf(reply)).toEqual(["queue_unreachable"]);
    const stored = readdirSync(server.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
    expect([worker.log, doctor.log, JSON.stringify(reply), ...stored].join()).not.toContain("hunter2");
  });
});

describe("settings", () => {
  it("keep SQLite out of the shared folder", async () => {
    const shared = scratchFolder();
    const env = { REELWRIGHT_QUEUE: CLOSED_HOST, REELWRIGHT_SHARED: shared };
    const settings = readSettings(testEnvironment(env));
    const sessions = [
      sessionWith({ ...env, REELWRIGHT_HOME: join(shared, "home") }),
      new Session({ settings, project: shared, allow: [clips[0]] }),
    ];
    for (const session of sessions) {
      await expect(analyzeVideo({ path: clips[0] }, { session })).rejects.toThrow(
        "must not lie in the shared folder",
      );
    }
    expect(readdirSync(shared, { recursive: true }).filter((name) => /sqlite/.test(name))).toEqual([]);
  });

  it("that lack the shared folder are named", async () => {
    const session = sessionWith({ REELWRIGHT_QUEUE: CLOSED_HOST });
    await expect(analyzeVideo({ path: clips[0] }, { session })).rejects.toThrow("Set REELWRIGHT_SHARED");
  });

  it("without a queue load none of its code, and leave the shared folder alone", async () => {
    const [folder, shared] = [scratchFolder(), scratchFolder()];
    const refuse = `export function resolve(name, context, next) {
      if (/bullmq|ioredis|\\/queue\\/|(span|source)-schema|job-schemas/.test(name)) throw new Error(name);
      return next(name, context);
    }`;
    writeFileSync(join(folder, "refuse.mjs"), refuse);
    writeFileSync(
      join(folder, "hook.mjs"),
      `(await import("node:module")).register("./refuse.mjs", import.meta.url);`,
    );
    const source = join(shared, "a.mp4");
    cpSync(clips[0], source);
    const command = [process.execPath, "--import", join(folder, "hook.mjs")];
    const server = await connect({ command, env: { REELWRIGHT_SHARED: shared } });
    expect(await server.call("analyze_video", { path: source })).toMatchObject({ scenes: 1 });
    expect((await server.render(planFor(source))).output.frames_from_workers).toBe(0);
    expect(existsSync(join(shared, ".reelwright-queue"))).toBe(false);
  });
});
