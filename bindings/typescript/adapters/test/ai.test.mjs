import { describe, expect, test } from "vitest";
import { z } from "zod";
import { testEveryPromise } from "./every-adapter.mjs";
import { decide, misuse, refund, shopFor, statuses } from "./fixtures.mjs";

describe.for(["Version7", "Version6", "Streaming7", "Streaming6"])("%s", (variant) => {
  testEveryPromise(`ai:${variant}`);
});

describe.for(["ai:Version7", "ai:Version6"])("%s", (name) => {
  test("an approver sees the input as sent, and the tool gets it transformed", async () => {
    const shop = await shopFor(name);
    const { input } = shop.tools.refund;
    shop.tools.refund.input = input.extend({ order: z.string().transform((id) => `#${id}`) });
    const { state } = await shop.send([refund(500)]);
    expect((await shop.gw.pending())[0].args).toEqual({ order: "A", amount: 500 });
    await decide(shop);
    await shop.resume(state);
    expect(shop.ledger).toEqual(["#A 500"]);
  });

  test("`toModelOutput` gets the tool's result, and cannot drop the notice of an edit", async () => {
    const shop = await shopFor(name);
    shop.tools.refund.run = async ({ order, amount }) => [order, amount];
    shop.tools.refund.toModelOutput = ({ output }) => ({ type: "text", value: output.join("/") });
    const { state } = await shop.send([refund(500)]);
    await decide(shop, "approve", { args: { order: "A", amount: 200 } });
    expect((await shop.resume(state)).told).toBe(
      `An approver changed this call's arguments to {"amount":200,"order":"A"}.\nA/200`,
    );
  });

  test("a generator's last value is its result", async () => {
    const shop = await shopFor(name);
    shop.tools.refund.run = async function* () {
      yield* ["working", "sent"];
    };
    expect((await shop.send([refund(40)])).told).toBe("sent");
    expect(await statuses(shop)).toEqual(["succeeded"]);
  });

  test("a tool that finishes after an abort has succeeded", async () => {
    const shop = await shopFor(name);
    const user = new AbortController();
    shop.settings = { abortSignal: user.signal };
    shop.tools.refund.run = async () => user.abort();
    await Promise.allSettled([shop.send([refund(40)])]);
    expect(await statuses(shop)).toEqual(["succeeded"]);
  });

  test("a failing store runs nothing", async () => {
    const shop = await shopFor(name);
    shop.gw.close();
    await expect(shop.send([refund(40)])).rejects.toMatchObject({ code: "closed" });
    expect(shop.ledger).toEqual([]);
  });
});

test("`toolApproval` takes the pause away, but not the check", async () => {
  const shop = await shopFor("ai:Version7");
  shop.settings = { toolApproval: () => "approved" };
  expect((await shop.send([refund(500)])).told).toContain("It is waiting for a person");
  expect([shop.ledger, await statuses(shop)]).toEqual([[], ["pending_approval"]]);
});

test("mistakes are refused at once", async () => {
  const { gw, adapter } = await shopFor("ai:Version7");
  const who = { agent: "support", conversation: "chat-1" };
  const tool = { inputSchema: z.object({}), execute() {} };
  for (const [words, ...given] of [
    ["has no `execute`", gw, { ask: { ...tool, execute: undefined } }, who],
    ["has `needsApproval`", gw, { pay: { ...tool, needsApproval: true } }, who],
    ["`conversation` is required", gw, {}, { agent: "support" }],
    ["`agent` is required", gw, {}],
    ['unknown option "onBehalfOf"', gw, {}, { ...who, onBehalfOf: "lee" }],
    ["await Gatewright.open", Promise.resolve(gw), {}, who],
  ]) {
    expect(() => adapter.governTools(...given)).toThrow(misuse(words));
  }
});
