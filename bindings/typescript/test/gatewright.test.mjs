import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  addon,
  approve,
  backends,
  node,
  open,
  POLICY,
  refund,
  refusal,
  scratchFolder,
  wasm,
} from "./fixtures.mjs";

describe.for(backends)("Gatewright on %s", ([name, sdk]) => {
  const other = sdk === addon ? wasm : addon;
  const specifier = name === "addon" ? "gatewright" : "gatewright/wasm";

  test("a policy file opens by its path", async () => {
    const policy = join(scratchFolder(), "policy.yaml");
    writeFileSync(policy, POLICY);
    const gw = await open(sdk, { policy });
    expect((await gw.policy()).version).toBe(sdk.Policy.parse(POLICY).version);

    const held = await gw.submit(refund(500));
    writeFileSync(policy, "rules: []");
    await gw.setPolicy(policy);
    expect(await gw.status(held.execution_id)).toMatchObject({ code: "policy_changed" });
  });

  test("a gate opened here is decided on the other backend", async () => {
    const gw = await open(sdk);
    const held = await gw.submit(refund(500));
    const restored = await other.Gatewright.open({ snapshot: await gw.gatingStateSnapshot() });
    await approve(restored, held);
    expect((await restored.resume(held.execution_id, (args) => args)).result).toEqual({
      amount: 500,
    });
  });

  test.for([
    [{ stor: "memory" }, "invalid_request", '"stor"'],
    [{ notify: "ana" }, "invalid_request", "`notify` must be a function"],
    [{ clock: () => new Date() }, "invalid_request", "`clock`"],
    [{ seed: 7 }, "invalid_request", "seed"],
    [{ policy: other.Policy.parse(POLICY) }, "invalid_request", "same import"],
    [{ policy: undefined, snapshot: "{}" }, "invalid_snapshot", ""],
    [{ store: undefined }, "store_unavailable", "store"],
  ])("bad options are refused: %#", async ([options, code, words]) => {
    await expect(open(sdk, options)).rejects.toEqual(refusal(code, words));
  });

  test("misuse rejects with the cause, and never throws at once", async () => {
    const gw = await open(sdk);
    for (const [attempt, words] of [
      [() => gw.submit({ ...refund(1), onBehalfOf: "lee" }), "onBehalfOf"],
      [() => gw.submit("refund"), "must be an object"],
      [() => gw.decide({ pending_id: "x", decision: "approve" }), "approver_id"],
      [() => gw.pending({ limt: 1 }), "limt"],
      [() => gw.status(), "execution_id"],
      [() => gw.complete(), "must be an object"],
      [() => gw.wait("x", { timeout: 5 }), '"timeout"'],
      [() => gw.wait("x", -1), "timeout_ms"],
    ]) {
      await expect(attempt()).rejects.toEqual(refusal("invalid_request", words));
    }
    expect(() => new sdk.Gatewright({})).toThrow(refusal("invalid_request", "Gatewright.open"));
  });

  test("errors are recognized across imports, and subclasses stay distinct", async () => {
    class Declined extends sdk.ToolError {}
    const error = await (await open(sdk)).status("nothing").catch((thrown) => thrown);
    expect(error).toBeInstanceOf(other.GatewrightError);
    expect(error).not.toBeInstanceOf(sdk.ToolError);
    expect(new Declined("a")).toBeInstanceOf(other.ToolError);
    expect(new sdk.ToolError("a")).not.toBeInstanceOf(Declined);
  });

  test("`wait` ends at a decision, at its timeout or at its signal", async () => {
    const gw = await open(sdk);
    const held = await gw.submit(refund(500));
    expect((await gw.wait(held.execution_id, 10)).status).toBe("pending_approval");
    await expect(gw.wait(held.execution_id, { signal: AbortSignal.timeout(10) })).rejects.toThrow(
      "timeout",
    );

    const waits = [gw.wait(held.execution_id), gw.waitForGate(held.pending_id)];
    await approve(gw, held);
    const [outcome, gate] = await Promise.all(waits);
    expect(outcome.status).toBe("approved");
    expect(gate).toEqual(await gw.gate(held.pending_id));
  });

  test("`changes` gives what is written after it is called, until the close", async () => {
    const gw = await open(sdk);
    await gw.submit(refund(400));
    const { next_cursor } = await gw.audit();
    const changes = gw.changes();
    await approve(gw, await gw.submit(refund(500)));
    const { entries } = await gw.audit({ after_audit_id: next_cursor });

    const seen = [];
    for await (const entry of changes) {
      if (seen.push(entry) === entries.length) gw.close();
    }
    expect(seen).toEqual(entries);
  });

  test("`changes` on an empty audit misses none of a burst", async () => {
    const gw = await open(sdk);
    const changes = gw.changes();
    for (let amount = 1; amount <= 60; amount++) await gw.submit(refund(amount));
    expect((await changes.next()).value).toMatchObject({ sequence: 1 });
  });

  test("`changes` for some origins begins now, whoever wrote the newest entry", async () => {
    const gw = await open(sdk);
    const submit = (identity) => gw.submit({ ...refund(1), origin: { identity } });
    await submit("lee");
    await submit("kim");
    const changes = gw.changes({ origins: ["lee"] });
    const { execution_id } = await submit("lee");
    expect((await changes.next()).value).toMatchObject({ execution_id });
  });

  test("`changes` marks the entry after a gap", async () => {
    const elsewhere = await open(sdk);
    await elsewhere.submit(refund(1));
    const gw = await open(sdk);
    await gw.submit(refund(1));
    const { value } = await gw.changes((await elsewhere.audit()).next_cursor).next();
    expect(value.gap).toBe(true);
  });

  test("a notifier may decide its gate, and return anything", async () => {
    const notify = async ({ gate }) => {
      await approve(gw, gate);
      return new Response("ok");
    };
    const gw = await open(sdk, { notify });
    const held = await gw.submit(refund(500));
    expect((await gw.status(held.execution_id)).status).toBe("approved");
    expect((await gw.audit()).entries.at(-1).event_type).toBe("approval_notification");
  });

  test("a notifier that fails gives a warning, and the gate stands", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const gw = await open(sdk, { notify: () => Promise.reject(new Error("chat is down")) });
    expect((await gw.submit(refund(500))).status).toBe("pending_approval");
    expect((await gw.audit()).entries.at(-1).detail.disposition).toBe("unknown");
    expect(warn.mock.calls).toEqual([
      [expect.stringContaining("chat is down"), "GatewrightWarning"],
    ]);
  });

  test.for([
    [async () => false, null],
    [async ({ entity }) => entity === "acme", "memory_conflict"],
    [() => Promise.reject(new Error("down")), "memory_conflict_lookup_failed"],
    [() => new Set(), "memory_conflict_lookup_failed"],
  ])("a conflict lookup may be asynchronous: %#", async ([conflict_lookup, fallback_reason]) => {
    const gw = await open(sdk, { conflict_lookup });
    const action = {
      action: "mail",
      actor_id: "bot",
      risk_tier: "r2",
      entity: "acme",
      topic: "iban",
    };
    expect(await gw.evaluate(action)).toMatchObject({ fallback_reason });
  });

  test("worker threads each have their own handles, and nothing keeps the process alive", async () => {
    const program = `
      const { Gatewright, Policy } = require(${JSON.stringify(specifier)});
      const { parentPort, workerData: id } = require("node:worker_threads");
      const policy = Policy.parse(\`rules: [{ id: r\${id}, tool: a, effect: allow }]\`);
      Gatewright.open({ policy, store: "memory" }).then(async (gw) => {
        for (let n = 0; n < 300; n++) {
          const { rule, result } = await gw.run({ tool: "a", agent: "b", args: { id, n } }, (args) => args);
          if (rule !== "r" + id || result.id !== id || result.n !== n) throw new Error("mixed up");
        }
        gw.run({ tool: "a", agent: "b" }, () => new Promise(() => {}));
        parentPort.postMessage(id);
      });`;
    const printed = await node([
      "-e",
      `for (const workerData of [1, 2, 3]) {
        new worker_threads.Worker(process.argv[1], { eval: true, workerData }).on("message", console.log);
      }`,
      program,
    ]);
    expect(printed.split("\n").sort()).toEqual(["1", "2", "3"]);
  });
});

test("wasm says that it has no SQL store", async () => {
  const store = join(scratchFolder(), "state.db");
  await expect(open(wasm, { store })).rejects.toEqual(refusal("store_unavailable"));
});

test("a policy that nobody closes is freed", async () => {
  const printed = await node([
    "--expose-gc",
    "--input-type=module",
    "-e",
    `import { Policy } from "gatewright/wasm";
    const text = "#" + "x".repeat(1 << 20) + "\\nrules: []";
    const sizes = [];
    for (let round = 0; round < 40; round++) {
      Policy.parse(text);
      gc();
      await new Promise((resolve) => setTimeout(resolve, 1));
      sizes.push(process.memoryUsage().external >> 20);
    }
    console.log(sizes.at(-1) - sizes[9]);`,
  ]);
  expect(Number(printed)).toBeLessThan(10);
});
