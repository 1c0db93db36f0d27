import { Gatewright, Policy } from "gatewright";
import { expect, test } from "vitest";
import { Governor } from "../src/governor.ts";

test.for(["failed", "succeeded"])(
  "a late result is not passed on uncut once a person has found the call %s",
  async (status) => {
    let now = Date.now();
    const policy = Policy.parse("tools: { pay: { output: [id] } }\nrules: [{ effect: allow }]");
    using gw = await Gatewright.open({ policy, store: "memory", clock: () => now });
    const governor = new Governor(gw, { agent: "support" });
    const answer = await governor.run(governor.call({}, { tool: "pay", args: {} }), async () => {
      now += 3_600_000;
      const [{ execution_id }] = await gw.executions({ status: "unknown" });
      await gw.reconcile({ execution_id, status });
      const value = { id: 1, card: "4242" };
      return { value, own: () => value };
    });
    expect([answer.outcome.status, answer.own]).toEqual([status, undefined]);
  },
);
