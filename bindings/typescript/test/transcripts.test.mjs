import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { replay } from "../../../sdk-tests/runners/replay.mjs";
import { backends, output, root } from "./fixtures.mjs";

let transcripts;

beforeAll(async () => {
  const file = join(root, "target/sdk-tests/transcripts-js.jsonl");
  await output("cargo", ["run", "--quiet", "--bin", "sdk-tests", "--", file]);
  transcripts = readFileSync(file, "utf8");
  // Some cases have a notifier that fails.
  vi.spyOn(process, "emitWarning").mockImplementation(() => {});
});

test.for(backends)("%s gives the bytes that Rust gave", { timeout: 900_000 }, async ([, sdk]) => {
  const { played, differences } = await replay(sdk, transcripts);
  expect(differences.slice(0, 5)).toEqual([]);
  expect(played).toBeGreaterThan(1000);
});
