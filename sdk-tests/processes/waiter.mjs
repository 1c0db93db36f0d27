// Waits for calls and follows the audit, and prints each thing as it learns of it.

import { Gatewright } from "gatewright";

const [store, ids] = process.argv.slice(2).map((text) => JSON.parse(text));
const gw = await Gatewright.open(store);
const changes = gw.changes();
const waits = ids.map(async (id) => console.log("wait", id, (await gw.wait(id)).status));
await gw.pending({ limit: 1 });
console.log("ready");
for await (const entry of changes) {
  console.log("change", entry.execution_id, entry.outcome);
  if (entry.execution_id === ids.at(-1)) break;
}
await Promise.all(waits);
