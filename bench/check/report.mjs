// Times `check` beside its peers in Node, Python and Chromium, and prints each ratio with its
// spread. It fails if a goal is missed. A whole run also draws docs/speed.svg.
//
//   node bench/check/report.mjs [a pattern for inputs] [a pattern for hosts]

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { chart } from "./chart.mjs";
import { figure, median, quantile } from "./rounds.mjs";

const HOSTS = {
  Node: ["node", "node.mjs"],
  Python: ["python", "python.py"],
  Chromium: ["node", "chromium.mjs"],
};
const OURS = ["addon", "module", "wasm"];
const SIZES = ["small", "medium", "large", "text"];
/** The least ratio, for each of those sizes. */
const GOALS = {
  "Node addon, libraries": [3, 2.5, 2.5, 3],
  "Python module, libraries": [5, 2.5, 2.5, 1],
  "Node addon, hand-tuned": [2, 1.5, 1.5],
  "Python module, hand-tuned": [2, 1.5, 1.5],
  "Node addon, Cedar": [100],
  "Python module, Cedar": [100],
  "Chromium wasm, libraries": [2, 2, 2, 2],
};

function goalFor(way, peer, input) {
  if (SIZES.includes(input)) return GOALS[`${way}, ${peer}`]?.[SIZES.indexOf(input)];
  if (way.endsWith("wasm") || peer !== "libraries") return undefined;
  return /^(small|medium|large), as JSON/.test(input) ? 3 : 1;
}

function* rowsOf({ host, input, times }) {
  const [ours, peers] = [true, false].map((isOurs) =>
    Object.keys(times).filter((name) => OURS.includes(name) === isOurs),
  );
  for (const name of ours) {
    for (const peer of peers) {
      const ratios = times[peer].map((theirs, round) => theirs / times[name][round]);
      const [low, ratio, high] = [0.1, 0.5, 0.9].map((share) => figure(quantile(ratios, share)));
      const [ourTime, theirTime] = [name, peer].map((it) => median(times[it]));
      const way = `${host} ${name}`;
      yield {
        way,
        peer,
        input,
        ourTime,
        theirTime,
        ratio,
        low,
        high,
        goal: goalFor(way, peer, input),
      };
    }
  }
}

const [inputs = "", hosts = ""] = process.argv.slice(2);
const rows = Object.entries(HOSTS)
  .filter(([host]) => host.match(hosts))
  .flatMap(([, [program, script]]) => {
    const options = { encoding: "utf8", stdio: ["ignore", "pipe", 2] };
    const output = execFileSync(program, [join(import.meta.dirname, script), inputs], options);
    return output
      .split("\n")
      .filter(Boolean)
      .flatMap((line) => [...rowsOf(JSON.parse(line))]);
  });

console.log(
  `${cpus()[0].model}. The spread is from the 10th to the 90th percentile of the rounds.`,
);
for (const [title, group] of Map.groupBy(rows, ({ way, peer }) => `${way} against ${peer}`)) {
  const line = (first, ...rest) =>
    console.log(first.padEnd(32) + rest.map((it) => `${it}`.padStart(13)).join(""));
  console.log();
  line(title, "ours µs", "theirs µs", "ratio", "spread", "goal");
  for (const { input, ourTime, theirTime, ratio, low, high, goal } of group) {
    const verdict = goal === undefined ? "" : `${ratio < goal ? "MISSED " : ""}${goal}`;
    line(`  ${input}`, ourTime, theirTime, ratio, `${low}–${high}`, verdict);
  }
}
if (!inputs && !hosts)
  writeFileSync(join(import.meta.dirname, "../../docs/speed.svg"), chart(rows));
if (rows.some(({ ratio, goal }) => ratio < goal)) process.exitCode = 1;
