import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { describe, expect, onTestFinished, test } from "vitest";
import webpack from "webpack";
import { project } from "./install.mjs";
import { done, output, shownAt } from "./programs.mjs";

describe("Vite", () => {
  const pages = ["index.html", "worker.html"];
  const address = { host: "127.0.0.1", port: 0 };
  const common = { root: project, configFile: false, logLevel: "error" };

  async function expectBothPages(server) {
    onTestFinished(() => server.close());
    for (const page of pages) {
      expect(await shownAt(server.resolvedUrls.local[0] + page), page).toBe(done("wasm"));
    }
  }

  test("its dev server runs a page and a worker", async () => {
    const server = await vite.createServer({ ...common, server: address });
    await expectBothPages(await server.listen());
  });

  test("its build runs a page and a worker", async () => {
    const input = pages.map((page) => join(project, page));
    await vite.build({
      ...common,
      build: { rolldownOptions: { input }, reportCompressedSize: false },
    });
    await expectBothPages(await vite.preview({ ...common, preview: address }));
  });
});

/** Each makes one file from an entry, for a browser or for Node, and gives its warnings. */
const BUNDLERS = {
  async webpack(entry, file, isForNode) {
    const stats = await promisify(webpack)({
      mode: "production",
      target: isForNode ? "node" : "web",
      entry: join(project, entry),
      output: { path: project, filename: file },
      // It would warn of the module's size.
      performance: false,
    });
    const { errors, warnings } = stats.toJson("errors-warnings");
    return [...errors, ...warnings];
  },
  async esbuild(entry, file, isForNode) {
    const { warnings } = await esbuild.build({
      bundle: true,
      entryPoints: [join(project, entry)],
      outfile: join(project, file),
      ...(isForNode && { platform: "node", format: file.endsWith(".mjs") ? "esm" : "cjs" }),
    });
    return warnings;
  },
};

test.for(Object.keys(BUNDLERS))("%s bundles for a browser", async (name) => {
  expect(await BUNDLERS[name]("page.js", "bundle.js", false)).toEqual([]);
  expect(await shownAt(pathToFileURL(join(project, "bundle.html")).href)).toBe(done("wasm"));
});

test.for([
  ["webpack", "server.cjs"],
  ["esbuild", "server.cjs"],
  ["esbuild", "server.mjs"],
])(
  "%s bundles %s, which uses the addon if it is installed and wasm if not",
  async ([name, file]) => {
    expect(await BUNDLERS[name]("print.js", file, true)).toEqual([]);
    expect(await output(process.execPath, [file])).toBe(done("addon"));

    const elsewhere = mkdtempSync(join(tmpdir(), "gatewright-"));
    onTestFinished(() => rmSync(elsewhere, { recursive: true }));
    copyFileSync(join(project, file), join(elsewhere, file));
    // The working directory still has the package, which must not count.
    expect(await output(process.execPath, [join(elsewhere, file)])).toBe(done("wasm"));
  },
);
