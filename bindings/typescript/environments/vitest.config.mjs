import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["*.test.mjs"],
    globalSetup: "install.mjs",
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // None of these tools may call home.
    env: { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1", NEXT_TELEMETRY_DISABLED: "1" },
  },
});
