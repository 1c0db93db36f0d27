import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["bindings/typescript/test/*.test.mjs"],
    // Some tests start other programs, and an unoptimized build is slow on the largest inputs.
    testTimeout: 120_000,
    hookTimeout: 900_000,
  },
});
