import { createHash } from "node:crypto";
import { readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

it("knows a renamed file, and notices a rewrite that keeps the size and the modification time", async () => {
  const { open } = testRuntime();
  const first = await make("first.wav", "-f lavfi -i sine=d=1");
  const second = first.replace("first", "second");
  utimesSync(first, 1e9, 1e9);
  const { fingerprint } = await open(first);

  renameSync(first, second);
  expect((await open(second)).fingerprint).toBe(fingerprint);

  writeFileSync(second, readFileSync(second).fill(0, 1000, 2000));
  utimesSync(second, 1e9, 1e9);
  expect((await open(second)).fingerprint).not.toBe(fingerprint);
});

it("notices such a rewrite when the file is then renamed", async () => {
  const { open } = testRuntime();
  const first = await make("first.wav", "-f lavfi -i sine=d=1");
  const second = first.replace("first", "second");
  utimesSync(first, 1e9, 1e9);
  await open(first);

  const bytes = readFileSync(first).fill(0, 1000, 2000);
  writeFileSync(first, bytes);
  utimesSync(first, 1e9, 1e9);
  renameSync(first, second);
  expect((await open(second)).fingerprint).toBe(createHash("sha256").update(bytes).digest("hex"));
});
