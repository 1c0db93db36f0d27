// Times the preview page in Chromium, from a key going down to the frame that shows the changed
// verdict. Run it with `npm run bench:browser`. It fails if a median on 1,000 rules is over 50 ms.

import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { launchChromium } from "../preview/test/chromium.mjs";
import * as workload from "./workload.mjs";

const GOAL_MS = 50;
const KEYSTROKES = 60;
/** About 80 words a minute. */
const KEY_INTERVAL_MS = 150;
const PAGE = new URL("../preview/dist/index.html", import.meta.url).href;

/** Block YAML, with each condition and each tool on one line. */
function toYaml({ tools, rules }) {
  const block = (entry) =>
    Object.entries(entry).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return [
    "tools:",
    ...block(tools).map((line) => `  ${line}`),
    "rules:",
    ...rules.map((rule) => `  - ${block(rule).join("\n    ")}`),
  ].join("\n");
}

/** The call gets past every rule but the last two, and a digit at the end of either text decides. */
function workspace(ruleCount, note) {
  const { tools, rules } = workload.policy(ruleCount);
  const tool = Object.keys(tools).at(-1);

  const deciding =
    "  - id: large\n    effect: require_approval\n    when:\n      args.max_total:\n        gt: 100";
  const args = {
    supplier: "Acme",
    currency: "USD",
    region: "eu",
    urgent: false,
    note,
    max_total: 500,
  };
  const policy = [
    toYaml({ tools, rules: rules.slice(0, -2) }),
    deciding,
    "  - { id: rest, effect: allow }",
  ].join("\n");
  return { policy, tool, args: JSON.stringify(args) };
}

/** Runs in the page. */
function watch() {
  const headline = () => document.querySelector(".banner h2").textContent;
  globalThis.times = [];
  globalThis.longestTask = 0;
  let [shown, pressedAt] = [headline(), 0];
  const press = ({ timeStamp }) => {
    pressedAt = timeStamp;
  };
  addEventListener("keydown", press, { capture: true });
  new MutationObserver(() => {
    if (headline() === shown) return;
    shown = headline();
    // A task that is queued in a frame runs once that frame is drawn.
    requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - pressedAt)));
  }).observe(document.querySelector("#view"), {
    subtree: true,
    childList: true,
    characterData: true,
  });
  new PerformanceObserver((list) => {
    longestTask = Math.max(longestTask, ...list.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask" });
}

async function measure(browser, workspace, editor) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${PAGE}#v1.${gzipSync(JSON.stringify({ workspace })).toString("base64url")}`);
  await page.getByText(/^version \w{8}$/).waitFor();
  await page.getByRole("textbox", { name: editor }).press("ControlOrMeta+End");
  // A zero more in the policy's limit, or one less in the amount, changes the verdict.
  const [moves, keys] =
    editor === "Policy"
      ? [
          ["ArrowUp", "End"],
          ["0", "Backspace"],
        ]
      : [["ArrowLeft"], ["Backspace", "0"]];
  for (const key of moves) await page.keyboard.press(key);
  await sleep(1000);
  await page.evaluate(watch);
  for (let stroke = 0; stroke < KEYSTROKES; stroke++) {
    await page.keyboard.press(keys[stroke % 2]);
    await sleep(KEY_INTERVAL_MS);
    await page.waitForFunction((count) => times.length > count, stroke);
  }
  const [times, longestTask] = await page.evaluate(() => [times, longestTask]);
  await page.close();
  const share = (part) =>
    Math.round(times.toSorted((a, b) => a - b)[Math.floor(KEYSTROKES * part)]);
  return {
    median: share(0.5),
    "90th percentile": share(0.9),
    "longest stall": longestTask || "< 50",
  };
}

const browser = await launchChromium({ isOptimized: true });
const results = {};
for (const [name, ruleCount, note, editor] of [
  ["10 rules, in the policy", 10, "", "Policy"],
  ["1,000 rules, in the call", 1000, "", "Arguments"],
  ["1,000 rules, in the policy", 1000, "", "Policy"],
  ["10 rules, in a call of 1 MB", 10, "long text ".repeat(100_000), "Arguments"],
]) {
  results[name] = await measure(browser, workspace(ruleCount, note), editor);
}
console.log(`Milliseconds, Chromium ${browser.version()}, ${cpus().length} × ${cpus()[0].model}`);
console.table(results);
await browser.close();

if (
  Object.entries(results).some(([name, { median }]) => name.startsWith("1,000") && median > GOAL_MS)
) {
  console.error(`A keystroke on 1,000 rules takes longer than the goal of ${GOAL_MS} ms.`);
  process.exitCode = 1;
}
