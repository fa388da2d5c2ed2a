import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { ModelWorker } from "../../src/runtime/model-worker.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";

const built = (path: string) => pathToFileURL(join(ROOT, "dist", path));

function moduleFile() {
  const file = join(scratchFolder(), "module.mjs");
  writeFileSync(
    file,
    `import { Failure } from "${built("core/problem.js")}";
    export function pid() { console.log("chatter"); return process.pid; }
    export function double(values, task) { task.report(0.5, "Doubling"); return values.map((x) => x * 2); }
    export function spin(_, task) { task.report(0, String(process.pid)); for (;;); }
    export function refuse() { throw new Failure("too_big", "Make it smaller.", { limit: 3 }); }
    export function crash() { console.error("last words"); process.exit(7); }`,
  );
  return file;
}

function startWorker(idleSeconds?: number) {
  const worker = new ModelWorker(moduleFile(), idleSeconds);
  onTestFinished(() => worker.stop());
  return worker;
}

const ended = (pid: number) => vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 10_000);

test("typed arrays, progress and failures cross the process boundary", async () => {
  const worker = startWorker();
  const report = vi.fn();
  const doubled = await worker.call("double", Float32Array.of(1, 2), { ...unwatched(), report });
  expect(doubled).toEqual(Float32Array.of(2, 4));
  expect(report.mock.calls).toEqual([[0.5, "Doubling"]]);
  await expect(worker.call("refuse", null, unwatched())).rejects.toMatchObject({
    name: "Failure",
    problem: { code: "too_big", limit: 3, message: "Make it smaller." },
  });
});

test("the child stays warm between calls and ends when idle", async () => {
  const worker = startWorker(0.2);
  const pid = await worker.call("pid", null, unwatched());
  expect(await worker.call("pid", null, unwatched())).toBe(pid);
  await ended(pid);
  expect(await worker.call("pid", null, unwatched())).not.toBe(pid);
});

test("an abort kills the busy child, and spares the calls in line and other modules", async () => {
  const worker = startWorker();
  const [stop, leave] = [new AbortController(), new AbortController()];
  const report = vi.fn();
  const spinning = worker.call("spin", null, { signal: stop.signal, report });
  const leaving = worker.call("pid", null, unwatched(leave.signal));
  const waiting = worker.call("double", [4], unwatched());
  await vi.waitFor(() => expect(report).toHaveBeenCalled(), 20_000);
  const pid = Number(report.mock.calls[0][1]);

  leave.abort();
  await expect(leaving).rejects.toMatchObject({ name: "AbortError" });
  expect(await startWorker().call("double", [1], unwatched())).toEqual([2]);
  expect(process.kill(pid, 0)).toBe(true);

  stop.abort();
  await expect(spinning).rejects.toMatchObject({ name: "AbortError" });
  await ended(pid);
  expect(await waiting).toEqual([8]);
});

test("a crash is a clear failure, and the next call works", async () => {
  const worker = startWorker();
  await expect(worker.call("crash", null, unwatched())).rejects.toMatchObject({
    problem: { code: "inference_crashed", detail: "last words", message: expect.stringContaining("code 7") },
  });
  expect(await worker.call("double", [3], unwatched())).toEqual([6]);
});

test("a warm child neither keeps its parent alive nor writes to its stdout", async () => {
  const script = `
    const { ModelWorker } = await import("${built("runtime/model-worker.js")}");
    const task = { signal: new AbortController().signal, report() {} };
    console.log(await new ModelWorker(${JSON.stringify(moduleFile())}, 600).call("pid", null, task));`;
  const { stdout } = await execa("node", ["--input-type=module", "-e", script], { timeout: 30_000 });
  expect(stdout).toMatch(/^\d+$/);
  await ended(Number(stdout));
});
