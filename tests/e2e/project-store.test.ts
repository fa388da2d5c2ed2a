import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { expect, onTestFinished, test, vi } from "vitest";
import { addHistoryCommands } from "../../src/cli/history.ts";
import { Session } from "../../src/project/session.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import { connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { countFrom, numberedClip } from "../support/media.ts";
import { accepted, add } from "../support/project.ts";

const video = await numberedClip({ size: "64x36", seconds: 1 });

/** A server in `home`, and a batch that adds one clip to each of two tracks. */
async function serverIn(home) {
  const server = await connect({ env: { REELWRIGHT_HOME: home } });
  const [{ id }] = (await server.call("organize_assets", { import: [video] })).assets;
  const addPair = async () =>
    accepted(await server.call("perform_edit", { operations: [add(id), add(id, { track: 2 })] }));
  const counts = async () => {
    const { revision, tracks } = await server.call("inspect_project");
    return { revision, clips: tracks.map(({ clips }) => clips) };
  };
  return { ...server, addPair, counts };
}

test("a kill during writes loses no acknowledged edit, and leaves no half of one", async () => {
  const home = scratchFolder();
  let server = await serverIn(home);
  for (const delay of [15, 40, 70]) {
    let acknowledged = (await server.addPair()).revision;
    const write = async () => {
      for (;;) acknowledged = Math.max((await server.addPair()).revision, acknowledged);
    };
    const writing = Promise.allSettled([write(), write(), write()]);
    await sleep(delay);
    process.kill(server.pid, "SIGKILL");
    await writing;
    server = await serverIn(home);
    const { revision, clips } = await server.counts();
    expect(revision).toBeGreaterThanOrEqual(acknowledged);
    expect(clips).toEqual([revision, revision]);
  }
});

test("two servers that edit at once lose nothing", async () => {
  const home = scratchFolder();
  const servers = [await serverIn(home), await serverIn(home)];
  const replies = await Promise.all(countFrom(0, 30).map((n) => servers[n % 2].addPair()));
  expect(replies.map(({ revision }) => revision).sort((a, b) => a - b)).toEqual(countFrom(1, 30));
  expect(await servers[0].counts()).toEqual({ revision: 30, clips: [30, 30] });
});

test("a person undoes the last 50 changes, and redoes them, while a server runs", async () => {
  const home = scratchFolder();
  const server = await serverIn(home);
  const session = new Session({ settings: readSettings({ REELWRIGHT_HOME: home }) });
  const printed = [];
  for (const stream of [process.stdout, process.stderr])
    vi.spyOn(stream, "write").mockImplementation((text) => printed.push(text) > 0);
  onTestFinished(() => {
    vi.restoreAllMocks();
    process.exitCode = undefined;
  });
  const run = async (...args) => {
    const program = new Command();
    addHistoryCommands(program, () => session);
    await program.parseAsync(args, { from: "user" });
    process.stdout.removeAllListeners("error");
    return printed.splice(0).join("");
  };
  for (const _ of countFrom(0, 53)) await server.addPair();
  for (const _ of countFrom(0, 50)) expect(await run("undo")).toContain("Undid add_clip ×2");
  expect(await run("undo")).toContain("nothing to undo");
  expect(await server.counts()).toEqual({ revision: 103, clips: [3, 3] });
  await run("redo");
  expect((await run("history")).match(/\(undone\)/g)).toHaveLength(49);
  await server.addPair();
  expect(await run("redo")).toContain("nothing to redo");
  expect(await server.counts()).toEqual({ revision: 105, clips: [5, 5] });
  expect(await run("undo", "--name", "absent")).toContain('no project "absent"');
});
