// Runs a workflow whose second step stops for a person: node examples/step-gates/main.mjs

import { Gatewright } from "gatewright";

const MINUTE_MS = 60_000;

let now = Date.now();
const gw = await Gatewright.open({
  policy: new URL("policy.yaml", import.meta.url),
  store: "memory",
  clock: () => now,
  notify: ({ kind, gate }) => console.log(`  ${kind}: ${gate.message} (${gate.choices.join("/")})`),
});

/** Runs the steps in order. `meanwhile` is what happens while a gate is open. */
async function ship(order, meanwhile) {
  console.log(`order ${order.id}`);
  for (const step of ["pack", "release", "label"]) {
    const gate = await gw.openGate({ run_id: `order-${order.id}`, step, values: { order } });
    if (gate === null) {
      console.log(`  ${step}: done`);
      continue;
    }
    await meanwhile(gate);
    const { settlement } = await gw.waitForGate(gate.pending_id);
    const by = settlement.approver_id ?? settlement.resolved_by;
    console.log(`  ${step}: ${settlement.choice}, by ${by}. ${settlement.resolution_message}`);
    const failed = settlement.guards.find((guard) => !guard.passed);
    if (failed) return console.log(`  aborted: ${failed.abort_message}`);
  }
}

await ship({ id: 4417, city: "Porto" }, ({ pending_id }) =>
  gw.decide({ pending_id, approver_id: "ana", decision: "ship" }),
);

// Nobody answers. One sweep sends the reminder, and the next settles the gate with its default.
await ship({ id: 4418, city: "Oslo" }, async () => {
  for (const minutes of [30, 30]) {
    now += minutes * MINUTE_MS;
    await gw.sweep();
  }
});

gw.close();
