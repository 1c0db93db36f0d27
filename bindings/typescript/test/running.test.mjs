import { setTimeout as delay } from "node:timers/promises";
import { importJWK, jwtVerify } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { addon, approve, backends, open, refund, refusal, wasm } from "./fixtures.mjs";

const throwing = (thrown) => () => {
  throw thrown;
};

/** A tool that runs until it is told to finish. */
function slowTool() {
  const { promise: result, resolve: finish } = Promise.withResolvers();
  return { tool: vi.fn(() => result), finish };
}

describe.for(backends)("running tools on %s", ([, sdk]) => {
  test("eight workers resume one approved refund, and it runs once", async () => {
    const gw = await open(sdk);
    const tool = vi.fn(() => delay(5, "done"));
    const held = await gw.run(refund(500), tool);
    await approve(gw, held);

    const workers = Array.from({ length: 8 }, () => gw.resume(held.execution_id, tool));
    const statuses = (await Promise.all(workers)).map(({ status }) => status);
    expect(statuses.sort()).toEqual([...Array(7).fill("running"), "succeeded"]);
    expect((await gw.resume(held.execution_id, tool)).result).toBe("done");
    expect(tool).toHaveBeenCalledOnce();
  });

  test("the approved arguments run, whatever becomes of the caller's object", async () => {
    const gw = await open(sdk);
    const call = { ...refund(500), args: { amount: 500, id: 9007199254740993n } };
    const held = await gw.submit(call);
    await approve(gw, held);
    call.args.amount = 50_000;

    const outcome = await gw.resume(held.execution_id, (args, { execution_id }) => ({
      args,
      execution_id,
    }));
    expect(outcome.result).toEqual({
      args: { amount: 500, id: 9007199254740993n },
      execution_id: held.execution_id,
    });
  });

  test("an outcome never shows the claim's token", async () => {
    const gw = await open(sdk);
    const held = await gw.run(refund(500), () => {});
    expect(held).toEqual(await gw.status(held.execution_id));
  });

  test.for([
    ["a ToolError", new addon.ToolError("declined", "no funds"), "failed", "no funds"],
    ["the other import's", new wasm.ToolError("declined"), "failed", "declined"],
    ["an Error", new Error("timed out"), "unknown", "timed out"],
    ["half a character", new Error("cut \ud83d"), "unknown", "cut \ufffd"],
    ["a string", "boom", "unknown", "boom"],
    ["undefined", undefined, "unknown", "undefined"],
    ["a bare object", Object.create(null), "unknown", "no readable message"],
  ])("a write that throws %s", async ([, thrown, status, words]) => {
    const gw = await open(sdk);
    const outcome = await gw.run(refund(5), throwing(thrown));
    expect(outcome).toMatchObject({ status, message: expect.stringContaining(words) });
  });

  test("a write that timed out is not sent again until it is reconciled", async () => {
    const gw = await open(sdk);
    const tool = vi.fn(throwing(new Error("timed out")));
    const { execution_id } = await gw.run(refund(5), tool);
    expect(await gw.run(refund(5), tool)).toMatchObject({ status: "unknown", execution_id });
    expect(tool).toHaveBeenCalledOnce();
    const found = await gw.reconcile({ execution_id, status: "succeeded", result: { id: 7 } });
    expect(found).toMatchObject({ status: "succeeded", result: { id: 7 } });
  });

  test("`classify` says what an exception means, unless it fails itself", async () => {
    const gw = await open(sdk, { classify: (error) => error.response.verdict });
    const statusAfter = async (amount, fields) =>
      (await gw.run(refund(amount), throwing(Object.assign(new Error("no"), fields)))).status;
    expect(await statusAfter(1, { response: { verdict: "failed" } })).toBe("failed");
    expect(await statusAfter(2, { response: { verdict: "succeeded" } })).toBe("unknown");
    expect(await statusAfter(3, {})).toBe("unknown");
  });

  test("a result that cannot be stored is still a success", async () => {
    const gw = await open(sdk);
    const cycle = [];
    cycle.push(cycle);
    for (const result of [new Map(), cycle, { a: [{ toJSON: throwing(new Error("no")) }] }]) {
      const outcome = await gw.run(refund(5), () => result);
      expect(outcome).toMatchObject({ status: "succeeded", code: "result_not_stored" });
    }
  });

  test("a tool that is no function is refused before anything is claimed", async () => {
    const gw = await open(sdk);
    await expect(gw.run(refund(5))).rejects.toEqual(refusal("invalid_request", "function"));
    expect(await gw.executions()).toEqual([]);
  });

  test("a lease is renewed while its tool runs, and lapses without one", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const gw = await open(sdk, { clock: () => Date.now() });
    const { tool, finish } = slowTool();
    const running = gw.run(refund(5), tool);
    await gw.claim((await gw.submit(refund(6))).execution_id);

    await vi.advanceTimersByTimeAsync(30_000);
    expect((await gw.executions()).map(({ status }) => status)).toEqual(["running", "unknown"]);
    finish();
    expect((await running).status).toBe("succeeded");
    await vi.advanceTimersByTimeAsync(3000);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("closing lets a running tool's outcome be recorded", async () => {
    const gw = await open(sdk);
    const { tool, finish } = slowTool();
    const running = gw.run(refund(5), tool);
    gw[Symbol.dispose]();
    await expect(gw.pending()).rejects.toEqual(refusal("closed"));
    finish("done");
    expect(await running).toMatchObject({ status: "succeeded", result: "done" });
  });

  test("jose verifies a grant, and an expired, altered or misbound one is refused", async () => {
    const gw = await open(sdk);
    const outcome = await gw.run(refund(5), (_, { grant }) => grant());
    const { result: grant, execution_id, fingerprint } = outcome;
    const key = await gw.grantKey();
    const publicKey = await importJWK(key, "EdDSA");
    const request = { grant, key, tool: "refund", args: { amount: 5 } };

    const { payload } = await jwtVerify(grant, publicKey, { algorithms: ["EdDSA"] });
    expect(payload).toMatchObject({ tool: "refund", fingerprint, execution_id });
    expect(sdk.verifyGrant(request)).toEqual(payload);

    const later = Date.now() + 61_000;
    const [header, , signature] = grant.split(".");
    const forged = Buffer.from(JSON.stringify({ ...payload, tool: "delete" })).toString(
      "base64url",
    );
    const altered = [header, forged, signature].join(".");
    await expect(jwtVerify(grant, publicKey, { currentDate: new Date(later) })).rejects.toThrow(
      "exp",
    );
    await expect(jwtVerify(altered, publicKey)).rejects.toThrow("signature");

    expect(() => sdk.verifyGrant(request, { clock: () => later })).toThrow(
      refusal("invalid_grant"),
    );
    for (const change of [
      { grant: altered, tool: "delete" },
      { tool: "delete" },
      { args: { amount: 6 } },
      { execution_id: (await gw.submit(refund(7))).execution_id },
      { key: await (await open(sdk)).grantKey() },
    ]) {
      expect(() => sdk.verifyGrant({ ...request, ...change })).toThrow(refusal("invalid_grant"));
    }
  });
});
