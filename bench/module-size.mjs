// Weighs the wasm module and the preview page, and loads the module on a page's own thread, where
// Chromium limits its size. Run it with `npm run bench:browser`. It fails if the goal is missed.

import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { build } from "esbuild";
import { launchChromium } from "../preview/test/chromium.mjs";
import * as workload from "./workload.mjs";

const GOAL_GZIPPED_MB = 1.2;
const LOADS = 7;

const megabytes = (bytes) => Number((bytes.length / 1e6).toFixed(2));
const weigh = (bytes) => ({
  MB: megabytes(bytes),
  gzip: megabytes(gzipSync(bytes, { level: 9 })),
  brotli: megabytes(brotliCompressSync(bytes)),
});
const built = (path) => readFileSync(new URL(`../${path}`, import.meta.url));

const contents = 'import { Policy } from "gatewright"; globalThis.Policy = Policy;';
const stdin = { contents, resolveDir: import.meta.dirname };
const [bundle] = (await build({ stdin, bundle: true, minify: true, write: false })).outputFiles;

const sizes = {
  module: weigh(built("bindings/typescript/dist/gatewright.wasm")),
  "a bundle, with the module inlined": weigh(bundle.contents),
  "the preview page": weigh(built("preview/dist/index.html")),
};
console.table(sizes);

const browser = await launchChromium({ isOptimized: true });
const times = [];
for (let load = 0; load < LOADS; load++) {
  const page = await browser.newPage();
  await page.addScriptTag({ content: bundle.text });
  const firstCheck = ([text, call]) => {
    const start = performance.now();
    Policy.parse(text).check(call);
    return performance.now() - start;
  };
  times.push(
    await page.evaluate(firstCheck, [
      JSON.stringify(workload.policy(100)),
      workload.calls().small[0],
    ]),
  );
  await page.close();
}
await browser.close();
const median = times.sort((a, b) => a - b)[LOADS >> 1];
console.log(`Compile, load 100 rules and check a first call, in Chromium: ${median.toFixed(0)} ms`);

if (sizes.module.gzip > GOAL_GZIPPED_MB) {
  console.error(`The module is over the goal of ${GOAL_GZIPPED_MB} MB gzipped.`);
  process.exitCode = 1;
}
