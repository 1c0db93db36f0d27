// Times `gatewright lint` and `gatewright diff`, and fails if a goal is missed:
//
//   cargo build --release -p gatewright-cli && node bench/authoring.mjs [PROGRAM]
//
// Peak memory is read from /proc, so that goal is checked only on Linux.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { calls, policy } from "./workload.mjs";

const ROUNDS = 3;
const RULES = 10_000;
const GOALS = { lint_seconds: 2, calls_per_second: 200_000, memory_growth: 1.25 };

const inTarget = (path) => join(import.meta.dirname, `../target/${path}`);
const program = process.argv[2] ?? inTarget("release/gatewright");
fs.mkdirSync(inTarget("bench"), { recursive: true });

function file(name, contents) {
  fs.writeFileSync(inTarget(`bench/${name}`), contents);
  return inTarget(`bench/${name}`);
}

function peakMiB(pid) {
  try {
    return /VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;
  } catch {
    return 0;
  }
}

/** The median of several runs, each from the start of the process to its end. */
async function run(...args) {
  const rounds = [];
  while (rounds.length < ROUNDS) {
    const round = { mib: 0 };
    const start = performance.now();
    const child = spawn(program, [...args, "--json"], { stdio: ["ignore", "pipe", "ignore"] });
    const watch = setInterval(() => {
      round.mib = Math.max(round.mib, peakMiB(child.pid));
    }, 10);
    const [output] = await Promise.all([text(child.stdout), once(child, "exit")]);
    clearInterval(watch);
    rounds.push({ ...round, seconds: (performance.now() - start) / 1000, output });
  }
  const { output, ...median } = rounds.sort((a, b) => a.seconds - b.seconds)[ROUNDS >> 1];
  return { ...median, answer: JSON.parse(output) };
}

function report(what, figures, isMet) {
  console.log(`${what.padEnd(48)}${figures}${isMet ? "" : "  MISSED"}`);
  if (!isMet) process.exitCode = 1;
}

/** Rules that all select one tool, so that each must be compared with all before it. */
const crowded = (when) => ({
  rules: Array.from({ length: RULES }, (_, n) => ({ tool: "t", when: when(n), effect: "allow" })),
});

const SHAPES = {
  "2,000 tools with schemas": policy(RULES),
  "one tool, a value each": crowded((n) => ({ "args.account": `a${n}` })),
  "one tool, a range each": crowded((n) => ({ "args.total": { gte: n, lt: n + 1 } })),
  "one tool, a directory each": crowded((n) => ({ "args.path": { path_under: `/srv/${n}` } })),
  "one tool, a command each": crowded((n) => ({ "args.line": { command: `make t${n}` } })),
  "one tool, a host each": crowded((n) => ({ "args.url": { url_host: `h${n}.example` } })),
};

for (const [shape, source] of Object.entries(SHAPES)) {
  source.rules.push({ ...source.rules.at(-1), id: "dead" });
  const { seconds, answer } = await run("lint", file("lint.json", JSON.stringify(source, null, 1)));
  assert(answer.some(({ message }) => message.includes("`dead`")));
  report(`lint 10,000 rules: ${shape}`, `${seconds.toFixed(2)} s`, seconds < GOALS.lint_seconds);
}

const source = JSON.stringify(policy(100));
const policies = [
  file("before.json", source.replaceAll('"lte":20000', '"lte":500')),
  file("after.json", source),
];
const lines = calls().small.map((call) => `${JSON.stringify(call)}\n`);
let firstMiB;
for (const count of [100_000, 1_000_000]) {
  const log = file("calls.jsonl", lines.join("").repeat(count / lines.length));
  const { seconds, mib, answer } = await run("diff", ...policies, "--calls", log);
  assert(answer.calls.calls === count && answer.calls.looser > 0);
  firstMiB ??= mib;
  const rate = Math.round(count / seconds);
  report(
    `diff ${count.toLocaleString("en")} calls under 100 rules`,
    `${rate.toLocaleString("en")} a second, ${mib.toFixed(1)} MiB`,
    rate >= GOALS.calls_per_second && mib <= firstMiB * GOALS.memory_growth,
  );
}
