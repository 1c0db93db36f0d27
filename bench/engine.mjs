// Times the stateful operations in memory, through the addon: with many gates open, and over a
// million calls.

import assert from "node:assert/strict";
import { cpus } from "node:os";
import { Gatewright, Policy } from "gatewright";
import { figure, median } from "./check/rounds.mjs";
import * as workload from "./workload.mjs";

const ROUNDS = 7;
const OPERATIONS_PER_ROUND = 2000;
const OPEN_GATES = 100_000;
const FINISHED_CALLS = 1_000_000;

const settings = workload.policy(100);
settings.defaults.max_pending = 2 * OPEN_GATES;
const policy = Policy.parse(JSON.stringify(settings));
const withEffect = (effect) =>
  workload.calls().small.find((call) => policy.check(call).effect === effect);
const [allowed, held] = ["allow", "require_approval"].map(withEffect);
const open = () => Gatewright.open({ policy, store: "memory" });
const tool = () => ({ order_id: 7 });

let keys = 0;
const submit = (gw) => gw.submit({ ...held, idempotency_key: String(keys++) });

async function microseconds(items, operation) {
  const start = performance.now();
  for (const item of items) await operation(item);
  return ((performance.now() - start) * 1000) / items.length;
}

/** One round of each operation, which leaves as many gates open as it found. */
async function round(gw) {
  const slots = Array.from({ length: OPERATIONS_PER_ROUND });
  const calls = [];
  const approve = ({ pending_id }) =>
    gw.decide({ pending_id, approver_id: "ana", decision: "approve" });
  const times = {
    submit: await microseconds(slots, async () => calls.push(await submit(gw))),
    "pending, 10": await microseconds(slots.slice(-200), () => gw.pending({ limit: 10 })),
    decide: await microseconds(calls, approve),
    resume: await microseconds(calls, (call) => gw.resume(call.execution_id, tool)),
    "audit, 10": await microseconds(slots.slice(-200), () => gw.audit({ limit: 10 })),
    "run, allowed": await microseconds(slots, () => gw.run(allowed, tool)),
  };
  assert.equal((await gw.status(calls[0].execution_id)).status, "succeeded");
  return times;
}

async function manyGates() {
  const [empty, full] = [await open(), await open()];
  for (let count = 0; count < OPEN_GATES; count++) await submit(full);
  const rounds = [];
  for (let count = 0; count < ROUNDS; count++) rounds.push([await round(empty), await round(full)]);
  const row = (name) => ({
    "empty µs": median(rounds.map(([times]) => times[name])),
    "100,000 open µs": median(rounds.map(([, times]) => times[name])),
    ratio: median(rounds.map(([few, many]) => many[name] / few[name])),
  });
  console.table(Object.fromEntries(Object.keys(rounds[0][0]).map((name) => [name, row(name)])));

  const start = performance.now();
  const snapshot = await full.gatingStateSnapshot();
  const exported = performance.now();
  const restored = await Gatewright.open({ snapshot });
  const speed = (ms) => `${figure(snapshot.length / 1000 / ms)} MB/s`;
  console.log(
    `snapshot of ${figure(snapshot.length / 1e6)} MB: export ${speed(exported - start)},`,
    `restore ${speed(performance.now() - exported)}`,
  );
  for (const gw of [empty, full, restored]) gw.close();
}

async function manyCalls() {
  const gw = await open();
  const sizes = [];
  for (let count = 1; count <= FINISHED_CALLS; count++) {
    await gw.run(allowed, tool);
    if (count % (FINISHED_CALLS / 5) === 0) sizes.push(Math.round(process.memoryUsage.rss() / 1e6));
  }
  console.log(`resident MB after each 200,000 finished calls: ${sizes.join(", ")}`);
  gw.close();
}

console.log(`Node ${process.version}, ${cpus()[0].model}; medians of ${ROUNDS} interleaved rounds`);
await manyCalls();
await manyGates();
