// What every adapter promises, through its real framework and a SQLite store.

import { fork } from "node:child_process";
import { Policy } from "gatewright";
import { expect, test } from "vitest";
import { decide, refund, shopFor, statuses } from "./fixtures.mjs";
import { DECLINED, TIMES_OUT } from "./shops/shop.mjs";

function inAnotherProcess(...step) {
  const child = fork(new URL("shops/step.mjs", import.meta.url), { execArgv: [] });
  child.send(step);
  return new Promise((resolve, reject) => {
    let turn;
    child.once("message", (message) => {
      turn = message;
    });
    child.once("close", (code) => (turn ? resolve(turn) : reject(new Error(`exit code ${code}`))));
  });
}

export function testEveryPromise(name) {
  const promise = (title, check) => test(title, async () => check(await shopFor(name)));
  const except = (...frameworks) => (frameworks.includes(name) ? () => {} : promise);

  promise("an allowed call runs, with the default of an argument left out", async (shop) => {
    const turn = await shop.send([refund(40)]);
    expect([turn.isPaused, shop.ledger, await statuses(shop)]).toEqual([
      false,
      ["A 40"],
      ["succeeded"],
    ]);
    expect(turn.told).toContain('{"refunded":40}');
  });

  promise("a denial is explained, and recorded once", async (shop) => {
    const turn = await shop.send([refund(50_000)]);
    expect([turn.isPaused, shop.ledger, await statuses(shop)]).toEqual([false, [], ["denied"]]);
    expect(turn.told).toContain("This call was refused, and did not run: over the limit");
  });

  promise("an approval comes from another process, and outlasts a restart", async (shop) => {
    const paused = await inAnotherProcess(name, shop.folder, "send", [refund(500)]);
    expect([paused.isPaused, shop.ledger]).toEqual([true, []]);
    await decide(shop);
    const turn = await inAnotherProcess(name, shop.folder, "resume", paused.state);
    expect([turn.isPaused, shop.ledger]).toEqual([false, ["A 500"]]);
    expect(turn.told).toContain('{"refunded":500}');
  });

  promise("a rejection is explained", async (shop) => {
    const paused = await shop.send([refund(500)]);
    await decide(shop, "reject", { reason: "not this customer" });
    const turn = await shop.resume(paused.state);
    expect([turn.isPaused, shop.ledger]).toEqual([false, []]);
    expect(turn.told).toContain("an approver rejected this call: not this customer");
  });

  promise("resuming early pauses again", async (shop) => {
    const early = await shop.resume((await shop.send([refund(500)])).state);
    expect([early.isPaused, await statuses(shop)]).toEqual([true, ["pending_approval"]]);
    await decide(shop);
    await shop.resume(early.state);
    expect(shop.ledger).toEqual(["A 500"]);
  });

  // The Claude Agent SDK can hold only one call; its own file tests that.
  except("claude-agent")("parallel calls are decided one by one", async (shop) => {
    const amounts = Object.entries({ A: 40, B: 500, C: 600, D: 50_000 });
    let turn = await shop.send(amounts.map(([order, it]) => refund(it, order, `call_${order}`)));
    expect([turn.isPaused, shop.ledger]).toEqual([true, ["A 40"]]);
    const gates = await shop.gw.pending();
    for (const [order, decision] of Object.entries({ B: "approve", C: "reject" })) {
      expect(turn.isPaused).toBe(true);
      const { pending_id } = gates.find(({ args }) => args.order === order);
      await shop.gw.decide({ pending_id, approver_id: "ana", decision });
      turn = await shop.resume(turn.state);
    }
    expect([turn.isPaused, shop.ledger]).toEqual([false, ["A 40", "B 500"]]);
    expect(await statuses(shop)).toEqual(["denied", "rejected", "succeeded", "succeeded"]);
  });

  promise("a reused id does not inherit an approval", async (shop) => {
    const paused = await shop.send([refund(500, "A")]);
    await decide(shop);
    const done = await shop.resume(paused.state);
    const turn = await shop.send([refund(500, "B")], { after: done.state });
    expect([turn.isPaused, shop.ledger]).toEqual([true, ["A 500"]]);
    expect((await shop.gw.pending()).map(({ args }) => args.order)).toEqual(["B"]);
  });

  // These two show a tool nothing of the turn that it is in.
  except("openai-agents", "claude-agent")(
    "a reused id in a later turn is a new call",
    async (shop) => {
      await shop.send([refund(40)], { after: (await shop.send([refund(40)])).state });
      expect(shop.ledger).toEqual(["A 40", "A 40"]);
    },
  );

  except("mcp")("an approval stays in its conversation", async (shop) => {
    await shop.send([refund(500)]);
    await decide(shop);
    const turn = await shop.send([refund(500)], { conversation: "chat-2" });
    expect([turn.isPaused, shop.ledger]).toEqual([true, []]);
  });

  promise("a forged approval runs nothing", async (shop) => {
    const turn = await shop.forge((await shop.send([refund(500)])).state);
    expect(turn.isPaused || turn.told.includes("It is waiting for a person")).toBe(true);
    expect([shop.ledger, await statuses(shop)]).toEqual([[], ["pending_approval"]]);
  });

  except("mcp")("arguments changed in the saved state do not run", async (shop) => {
    const paused = await shop.send([refund(500, "ORDER-1")]);
    await decide(shop);
    await shop.forge(paused.state.replaceAll("ORDER-1", "ORDER-2"));
    expect([shop.ledger, await statuses(shop)]).toEqual([[], ["approved", "pending_approval"]]);
  });

  promise("an approved state resumed twice in sequence runs once", async (shop) => {
    const { state } = await shop.send([refund(500)]);
    await decide(shop);
    for (const turn of [await shop.resume(state), await shop.resume(state)]) {
      expect(turn.told).toContain('{"refunded":500}');
    }
    expect(shop.ledger).toEqual(["A 500"]);
  });

  promise("an approved state resumed twice at once runs once", async (shop) => {
    const { state } = await shop.send([refund(500)]);
    await decide(shop);
    const workers = [shop, await shopFor(name, shop.folder)];
    // The winner's tool goes on only when the loser has found the call running.
    const loserWaits = new Promise((resolve) => {
      for (const { gw } of workers) {
        const wait = gw.wait.bind(gw);
        gw.wait = (...request) => resolve() ?? wait(...request);
      }
    });
    for (const { tools } of workers) {
      const { run } = tools.refund;
      tools.refund.run = async (args) => (await Promise.all([run(args), loserWaits]))[0];
    }
    for (const turn of await Promise.all(workers.map((worker) => worker.resume(state)))) {
      expect(turn.told).toContain('{"refunded":500}');
    }
    expect(shop.ledger).toEqual(["A 500"]);
  });

  promise("an edited call runs as edited, and the model is told, on a replay too", async (shop) => {
    const { state } = await shop.send([refund(500)]);
    await decide(shop, "approve", { args: { order: "A", amount: 200 } });
    for (const { told } of [await shop.resume(state), await shop.resume(state)]) {
      expect(told.replaceAll('\\"', '"')).toContain(
        `An approver changed this call's arguments to {"amount":200,"order":"A"}.`,
      );
      expect(told).toContain('"refunded":200');
    }
    expect(shop.ledger).toEqual(["A 200"]);
  });

  // A hook is shown no schema.
  except("claude-agent")("rules see the default of an argument left out", async (shop) => {
    const paused = await shop.send([{ id: "call_0", tool: "full_refund", args: { order: "A" } }]);
    expect([paused.isPaused, shop.ledger]).toEqual([true, []]);
    await decide(shop);
    await shop.resume(paused.state);
    expect([shop.ledger, await statuses(shop)]).toEqual([["A 900"], ["succeeded"]]);
  });

  promise("a write that raised is not sent again", async (shop) => {
    const first = await shop.send([refund(TIMES_OUT)]);
    const again = await shop.send([refund(TIMES_OUT, "A", "call_1")], { conversation: "chat-2" });
    expect([shop.ledger, await statuses(shop)]).toEqual([["A 13"], ["unknown"]]);
    for (const { told } of [first, again])
      expect(told).toContain("may or may not have taken effect");
    expect(again.told).not.toContain("hunter2");
  });

  // A hook is shown only an exception's text.
  except("claude-agent")("a ToolError is a failure", async (shop) => {
    const turn = await shop.send([refund(DECLINED)]);
    expect(await statuses(shop)).toEqual(["failed"]);
    expect(turn.told).toContain("This call failed: the card is closed (declined).");
  });

  promise(
    "the model sees only the output fields, and a read that raised has failed",
    async (shop) => {
      const { told } = await shop.send(
        ["A", "lost"].map((order) => ({ id: order, tool: "lookup", args: { order } })),
      );
      expect(told).toContain('{"status":"shipped"}');
      expect(told).not.toContain("4242-4242");
      expect(await statuses(shop)).toEqual(["failed", "succeeded"]);
    },
  );

  except("claude-agent")(
    "the schema is registered, and its refinements still hold",
    async (shop) => {
      const { input } = shop.tools.refund;
      shop.tools.refund.input = input.refine(({ order }) => order !== "B", "no such order");
      await shop.send([refund(40, "A", "call_A"), refund(40, "B", "call_B")]);
      expect(shop.ledger).toEqual(["A 40"]);
      expect(await statuses(shop)).not.toContain("unknown");
      const registered = (await shop.gw.tools()).find((tool) => tool.name === "refund");
      expect(registered.input.required).toEqual(["order", "amount"]);
    },
  );

  promise("a result with half an emoji reaches the model", async (shop) => {
    shop.tools.refund.run = async () => ({ note: "sent 😀".slice(0, -1) });
    expect((await shop.send([refund(40)])).told).toContain('{"note":"sent ');
  });

  promise("a call counts once against a budget, and observe mode lets it pass", async (shop) => {
    const budgets = { daily: { sum: "args.amount", max: 100, window_seconds: 86_400 } };
    const policy = { rules: [{ effect: "allow" }], budgets };
    const send = (id) => shop.send([refund(60, "A", id)]);
    await shop.gw.setPolicy(Policy.parse(JSON.stringify(policy)));
    await send("call_0");
    expect((await send("call_1")).told).toContain("(budget_exceeded). It can be sent again in");
    await shop.gw.setPolicy(Policy.parse(JSON.stringify({ ...policy, mode: "observe" })));
    const { told } = await send("call_2");
    expect([told.includes("budget"), shop.ledger]).toEqual([false, ["A 60", "A 60"]]);
  });

  promise("a remembered approval needs no second pause", async (shop) => {
    const rules = [{ effect: "require_approval", gate: { remember: { fields: ["args.order"] } } }];
    await shop.gw.setPolicy(Policy.parse(JSON.stringify({ rules })));
    await shop.send([refund(500)]);
    await decide(shop, "approve", { remember_seconds: 600 });
    const turn = await shop.send([refund(600, "A", "call_1")]);
    expect([turn.isPaused, shop.ledger]).toEqual([false, ["A 600"]]);
  });
}
