// Prints the times of `check` and its peer in Chromium, as a line of JSON for each input. The
// browser's own SHA-256 is asynchronous, so the peer has hash-wasm's.

import { build } from "esbuild";
import { launchChromium } from "../../preview/test/chromium.mjs";
import { inputs } from "./inputs.mjs";

const contents = `
  import { Policy } from "gatewright";
  import { createSHA256 } from "hash-wasm";
  import { libraries } from "./peers.mjs";
  import { timeInTurns } from "./rounds.mjs";

  globalThis.measure = async (text) => {
    const { policy, calls } = JSON.parse(text);
    const [ours, hasher] = [Policy.parse(JSON.stringify(policy)), await createSHA256()];
    const sha256 = (text) => hasher.init().update(text).digest();
    return timeInTurns({ wasm: (call) => ours.check(call), libraries: libraries(policy, sha256) }, calls);
  };`;
const stdin = { contents, resolveDir: import.meta.dirname };
const [bundle] = (await build({ stdin, bundle: true, write: false })).outputFiles;

const browser = await launchChromium({ isOptimized: true });
const page = await browser.newPage();
await page.addScriptTag({ content: bundle.text });
for (const input of inputs(process.argv[2])) {
  if (!input.is_shared) break;
  const times = await page.evaluate((text) => measure(text), JSON.stringify(input));
  console.log(JSON.stringify({ host: "Chromium", input: input.name, times }));
}
await browser.close();
