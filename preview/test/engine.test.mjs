// The package itself in Chromium, apart from the preview page.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { expect, onTestFinished, test } from "vitest";
import { expectText, newPage, useChromium } from "./page.mjs";

useChromium();

const root = join(import.meta.dirname, "../..");

test("every case gives the bytes that Rust gave", { timeout: 900_000 }, async () => {
  const file = join(root, "target/sdk-tests/transcripts-browser.jsonl");
  await promisify(execFile)("cargo", ["run", "--quiet", "--bin", "sdk-tests", "--", file], {
    cwd: root,
  });
  const contents = `
    import * as sdk from "gatewright";
    import { replay } from "./sdk-tests/runners/replay.mjs";
    globalThis.replay = (transcripts) => replay(sdk, transcripts);`;
  const { outputFiles } = await esbuild.build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    write: false,
  });

  const page = await newPage(() => false);
  await page.addScriptTag({ content: outputFiles[0].text });
  const { played, differences } = await page.evaluate(
    (transcripts) => replay(transcripts),
    readFileSync(file, "utf8"),
  );
  expect(differences.slice(0, 5)).toEqual([]);
  expect(played).toBeGreaterThan(1000);
});

test("the embedding example gives verdicts as one types", async () => {
  const server = await vite.createServer({
    root: join(root, "examples/embed-preview"),
    server: { host: "127.0.0.1", port: 0 },
    logLevel: "error",
  });
  onTestFinished(() => server.close());
  const [url] = (await server.listen()).resolvedUrls.local;
  const page = await newPage((requested) => requested.startsWith(url));
  await page.goto(url);
  const verdict = page.locator("output");
  await expectText(verdict, "require_approval by big-refunds");
  await page.getByLabel("Arguments").fill('{"amount": 20}');
  await expectText(verdict, "allow by small-refunds");
  await page.getByLabel("Policy").fill("rulez: []");
  await expectText(verdict, "line 1:", "did you mean `rules`?");
});
