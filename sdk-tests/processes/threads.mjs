// Worker threads resume the same calls, each with an instance of its own, and one more is
// terminated in the middle of its operations. It prints the number of each call that runs.

import { once } from "node:events";
import { writeSync } from "node:fs";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

if (isMainThread) {
  // This thread never loads the addon, so the last worker to end is its last user.
  const [store, ids] = process.argv.slice(2).map((text) => JSON.parse(text));
  const start = (ids) => new Worker(new URL(import.meta.url), { workerData: { store, ids } });
  const doomed = start();
  await once(doomed, "message");
  await doomed.terminate();
  await Promise.all([1, 2, 3, 4].map(() => once(start(ids), "exit")));
} else {
  const { Gatewright } = await import("gatewright");
  const gw = await Gatewright.open(workerData.store);
  const note = () => gw.submit({ tool: "note", agent: "clerk" });
  if (workerData.ids === undefined) {
    const notes = Array.from({ length: 100 }, note);
    parentPort.postMessage("busy");
    await Promise.all(notes);
  }
  for (const id of workerData.ids ?? []) {
    await gw.resume(id, ({ number }) => writeSync(1, `${number}\n`));
  }
}
