import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/*.test.mjs"],
    // The frameworks take longer to load than most files take to run.
    isolate: false,
    // By default, two cores get one worker.
    maxWorkers: 2,
    // Only a hang should reach this, however busy the machine is.
    testTimeout: 180_000,
    env: { OPENAI_AGENTS_DISABLE_TRACING: "1" },
  },
});
