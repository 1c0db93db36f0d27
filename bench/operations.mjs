// Times everything else that users call, in memory, through the addon and wasm; start-up; and
// memory over ten million checks.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import * as addon from "gatewright";
import * as wasm from "gatewright/wasm";
import { figure, median } from "./check/rounds.mjs";
import * as workload from "./workload.mjs";

const ROUNDS = 9;
const TIMES = 300;
const CHECKS = 10_000_000;
const ROOT = join(import.meta.dirname, "..");
const steps = { release: { trust: "human_confirmed", gate: { message: "Release it?" } } };
const POLICY = JSON.stringify({ ...workload.policy(100), steps });
const { small } = workload.calls();

let serial = 0;

async function timed(times, operation) {
  const start = performance.now();
  for (let count = 0; count < times; count++) {
    const answer = operation();
    if (answer instanceof Promise) await answer;
  }
  return ((performance.now() - start) * 1000) / times;
}

async function round({ Gatewright, Policy, canonicalize, fingerprint }) {
  using policy = Policy.parse(POLICY);
  using gw = await Gatewright.open({ policy, store: "memory" });
  const [allowed, held] = ["allow", "require_approval"].map((effect) =>
    small.find((call) => policy.check(call).effect === effect),
  );
  const tool = () => ({ order_id: 7 });
  const guarded = gw.guard({ tool: allowed.tool, agent: "purchasing" }, tool);
  const waiting = [];
  const operations = {
    canonicalize: () => canonicalize(allowed.args),
    fingerprint: () => fingerprint(allowed.args),
    check: () => policy.check(allowed),
    explain: () => policy.explain(allowed),
    run: () => gw.run(allowed, tool),
    guard: () => guarded(allowed.args),
    submit: async () => waiting.push(await gw.submit({ ...held, idempotency_key: `${serial++}` })),
    "pending, 10": () => gw.pending({ limit: 10 }),
    decide: () =>
      gw.decide({ pending_id: waiting.pop().pending_id, approver_id: "ana", decision: "approve" }),
    "audit, 10": () => gw.audit({ limit: 10 }),
    evaluate: () => gw.evaluate({ action: "send", actor_id: "mailer", risk_tier: "r2" }),
    open_gate: () => gw.openGate({ run_id: `${serial++}`, step: "release" }),
  };
  const times = {};
  for (const name in operations) times[`${name}, µs`] = await timed(TIMES, operations[name]);
  let snapshot;
  const exporting = await timed(1, async () => {
    snapshot = await gw.gatingStateSnapshot();
  });
  const restoring = await timed(1, async () => (await Gatewright.open({ snapshot })).close());
  return {
    ...times,
    "snapshot, MB/s": snapshot.length / exporting,
    "restore, MB/s": snapshot.length / restoring,
  };
}

/** From before the import to the first verdict, in a new process. */
function coldStart(entry) {
  const script = `
    const text = require("node:fs").readFileSync(0, "utf8"), start = performance.now();
    require(${JSON.stringify(entry)}).Policy.parse(text).check(${JSON.stringify(small[0])});
    console.log(performance.now() - start);`;
  return Number(execFileSync(process.execPath, ["-e", script], { input: POLICY, cwd: ROOT }));
}

function residentOverChecks({ Policy }) {
  const [policy, megabytes] = [Policy.parse(POLICY), []];
  for (let count = 1; count <= CHECKS; count++) {
    policy.check(small[count % small.length]);
    if (count % (CHECKS / 5) === 0) megabytes.push(Math.round(process.memoryUsage.rss() / 1e6));
  }
  return megabytes.join(", ");
}

// First, since a process that has grown is slow to start another.
for (const command of [
  "target/release/gatewright",
  "bindings/typescript/entry/command.cjs",
  ".venv/bin/gatewright",
]) {
  const microseconds = await timed(ROUNDS, () =>
    execFileSync(join(ROOT, command), ["fingerprint", "{}"]),
  );
  console.log(`${command} fingerprint: ${figure(microseconds / 1000)} ms`);
}

const table = {};
const large = JSON.stringify(workload.policy(10_000));
for (const [name, [sdk, entry]] of Object.entries({
  addon: [addon, "gatewright"],
  wasm: [wasm, "gatewright/wasm"],
})) {
  console.log(`${name}, resident MB after each 2,000,000 checks: ${residentOverChecks(sdk)}`);
  const rounds = [];
  for (let count = 0; count < ROUNDS; count++) {
    rounds.push({
      ...(await round(sdk)),
      "load 10,000 rules, ms": (await timed(1, () => sdk.Policy.parse(large).close())) / 1000,
      "import, load 100 rules, check, ms": coldStart(entry),
    });
  }
  for (const row in rounds[0])
    table[row] = { ...table[row], [name]: median(rounds.map((it) => it[row])) };
}
console.table(table);
