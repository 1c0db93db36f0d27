import { describe, expect, onTestFinished, test, vi } from "vitest";
import { addon, approve, backends, open, refund, refusal, wasm } from "./fixtures.mjs";

const KEY = "ab".repeat(32);

/** A host object that answers a moment later, as real ones do. */
function hostObject() {
  const records = new Map();
  let revision = 0;
  return {
    records,
    revision: async () => revision,
    load: async () => ({ revision, records: new Map(records) }),
    async commit(expected, changes) {
      await null;
      if (expected !== revision) return false;
      for (const [key, value] of changes) {
        if (value === null) records.delete(key);
        else records.set(key, value);
      }
      revision++;
      return true;
    },
  };
}

describe.for(backends)("%s", ([, sdk]) => {
  test("instances that race run each approval once", async () => {
    const store = hostObject();
    const commit = vi.spyOn(store, "commit");
    const workers = await Promise.all([1, 2, 3].map(() => open(sdk, { store })));
    const held = await Promise.all(workers.map((gw, index) => gw.submit(refund(200 + index))));
    await Promise.all(held.map((outcome) => approve(workers[0], outcome)));

    const runs = [];
    const pay = ({ amount }) => runs.push(amount);
    await Promise.all(held.flatMap((out) => workers.map((gw) => gw.resume(out.execution_id, pay))));
    expect(runs.sort()).toEqual([200, 201, 202]);
    expect(commit).toHaveResolvedWith(false);
    expect(await workers[1].verify()).toMatchObject({ ok: true, entries: 12 });
  });

  test("a conflict while recording the result does not run the tool again", async () => {
    const store = hostObject();
    const gw = await open(sdk, { store });
    const tool = vi.fn(() => {
      vi.spyOn(store, "commit").mockResolvedValueOnce(false);
      return "paid";
    });
    const { execution_id } = await gw.run(refund(5), tool);
    expect(tool).toHaveBeenCalledOnce();
    expect(await (await open(sdk, { store })).status(execution_id)).toMatchObject({
      result: "paid",
    });
  });

  test("a claim keeps its lease when the records are loaded anew", async () => {
    const { load, commit } = hostObject();
    const first = await open(sdk, { store: { load, commit } });
    const { execution_id } = await first.submit(refund(5));
    const { token } = await first.claim(execution_id);
    const second = await open(sdk, { store: { load, commit } });
    expect(await second.claim(execution_id)).toMatchObject({ status: "running", token: null });
    await second.complete({ execution_id, token });
    expect(await first.status(execution_id)).toMatchObject({ status: "succeeded" });
  });

  test.for([
    ["throws", () => Promise.reject(new Error("quota exceeded")), "quota exceeded"],
    ["forgets to answer", () => {}, "true or false"],
    ["never accepts", () => false, "100 commits"],
  ])("nothing runs or is told when a commit %s", async ([, faulty, words]) => {
    const [store, tool, notify] = [hostObject(), vi.fn(), vi.fn()];
    const gw = await open(sdk, { store, notify });
    const commit = vi.spyOn(store, "commit").mockImplementation(faulty);
    await expect(gw.run(refund(5), tool)).rejects.toEqual(refusal("store_unavailable", words));
    await expect(gw.submit(refund(500))).rejects.toEqual(refusal("store_unavailable", words));
    commit.mockRestore();
    expect([await gw.executions(), tool.mock.calls, notify.mock.calls]).toEqual([[], [], []]);
  });

  test("arguments are read when the call is made, not when its turn comes", async () => {
    const gw = await open(sdk, { store: hostObject() });
    const call = refund(5);
    const outcome = gw.run(call, ({ amount }) => amount);
    call.args.amount = 6;
    expect(await outcome).toMatchObject({ result: 5 });
  });

  test("GATEWRIGHT_KEY encrypts it", async () => {
    const store = hostObject();
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("GATEWRIGHT_KEY", KEY);
    await (await open(sdk, { store })).submit(refund(987654321.5));
    expect([...store.records.values()].join()).not.toContain("987654321.5");
    const key = "cd".repeat(32);
    await expect(open(sdk, { store, key })).rejects.toEqual(refusal("store_unavailable", "wrong"));
  });

  test.for([
    [{}, "invalid_request", "`load` and `commit`"],
    [{ ...hostObject(), load: () => ({ records: [] }) }, "store_unavailable", "`revision`"],
    [
      { ...hostObject(), load: () => ({ revision: 1, records: [["a", 1]] }) },
      "store_unavailable",
      "strings",
    ],
    [
      { ...hostObject(), load: () => ({ revision: 1, records: [["a", "b"]] }) },
      "store_unavailable",
      "not a Gatewright",
    ],
  ])("an object that is no store is refused: %#", async ([store, code, words]) => {
    await expect(open(sdk, { store })).rejects.toEqual(refusal(code, words));
  });
});

test("the addon and wasm share one host object", async () => {
  const store = hostObject();
  const [agent, approver] = await Promise.all(
    [addon, wasm].map((sdk) => open(sdk, { store, key: KEY })),
  );
  const held = await agent.submit(refund(500));
  const decided = agent.wait(held.execution_id);
  await approve(approver, held);
  expect(await decided).toMatchObject({ status: "approved" });
});
