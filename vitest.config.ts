import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: ["tests/support/build.ts", "tests/support/fonts.ts"],
    testTimeout: 180_000,
    hookTimeout: 300_000,
    maxWorkers: "100%",
  },
});
