// One of the processes in test_race.py. racer.py does the same.

import { closeSync, openSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Gatewright } from "gatewright";

const { store, log, files, person, first, end } = JSON.parse(process.argv[2]);
const descriptor = openSync(log, "a");
const record = (...facts) => writeSync(descriptor, `${JSON.stringify(facts)}\n`);

async function pay({ number }) {
  record("began", number);
  if (number % 25 === 7) process.kill(process.pid, "SIGKILL");
  await sleep(5);
  record("ended", number);
  return number;
}

function touchOwnFiles() {
  for (const path of files) closeSync(openSync(path));
}

const gw = await Gatewright.open(store);
setInterval(touchOwnFiles, 5).unref();
for (let number = first; number < end; number++) {
  const call = { tool: "pay", args: { number }, agent: `clerk-${number}`, idempotency_key: "once" };
  const { execution_id, pending_id, status } = await gw.submit(call);
  record("submitted", number, execution_id);
  if (status === "pending_approval") {
    try {
      await gw.decide({ pending_id, approver_id: person, decision: "approve" });
      record("voted", number, person);
    } catch (error) {
      if (error.code !== "already_settled") throw error;
    }
  }
  let out = await gw.resume(execution_id, pay);
  while (out.status === "pending_approval") {
    await sleep(2);
    out = await gw.resume(execution_id, pay);
  }
  record("saw", number, out.status);
  await gw.submit({ tool: "ping", agent: "noisy" });
}
