// Approves the next call that waits, from another process and another language.

import { setTimeout as sleep } from "node:timers/promises";
import { Gatewright } from "gatewright";

const gw = await Gatewright.open({ policy: new URL("policy.yaml", import.meta.url) });

let [gate] = await gw.pending();
while (!gate) {
  await sleep(200);
  [gate] = await gw.pending();
}
console.log(`approver: ${gate.message}`);

const approval = { pending_id: gate.pending_id, decision: "approve" };
await gw.decide({ ...approval, approver_id: "lee" }).catch((error) => {
  console.log(`approver: lee approves: ${error.code}`);
});
console.log("approver: ana approves");
await gw.decide({ ...approval, approver_id: "ana" });
gw.close();
