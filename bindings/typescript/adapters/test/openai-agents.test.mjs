import { run, tool, toolNamespace } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { release } from "gatewright/openai-agents";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { testEveryPromise } from "./every-adapter.mjs";
import { decide, misuse, refund, shopFor } from "./fixtures.mjs";
import { scripted } from "./shops/openai-agents.mjs";

testEveryPromise("openai-agents");

const open = () => shopFor("openai-agents");

test("a write that the SDK gave up on is not sent again", async () => {
  const shop = await open();
  let starts = 0;
  // The clock moves only once the tool has started, however slow the machine is.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  shop.tools.refund.timeoutMs = 1000;
  shop.tools.refund.run = () => {
    starts++;
    vi.advanceTimersByTime(1000);
    return new Promise(() => {});
  };
  expect((await shop.send([refund(40)])).told).toContain("timed out");
  const again = await shop.send([refund(40, "A", "call_1")]);
  expect([starts, again.told]).toEqual([1, expect.stringContaining("may or may not")]);
});

test.for([
  ['{"order":', "try again with valid JSON"],
  ["", "try again with valid JSON"],
  ["[]", "Correct the arguments"],
])("the arguments %j do not hold up the run", async ([args, words]) => {
  const shop = await open();
  const turn = await shop.send([{ ...refund(40), args }]);
  expect([turn.isPaused, shop.ledger]).toEqual([false, []]);
  expect(turn.told).toContain(words);
});

test("an approved call waits for `release`, which leaves other tools' calls alone", async () => {
  const shop = await open();
  const agent = shop.agent(scripted([refund(500), { id: "call_1", tool: "own", args: {} }]));
  const own = { name: "own", description: "", parameters: z.object({}), execute: () => "" };
  agent.tools.push(tool({ ...own, needsApproval: true }));
  const waiting = ({ interruptions }) => interruptions.map(({ name }) => name);
  const paused = await run(agent, "go", { context: { chat: "chat-1" } });
  await decide(shop);
  const unreleased = await run(agent, paused.state);
  expect([waiting(unreleased), shop.ledger]).toEqual([["refund", "own"], []]);
  expect(await release(unreleased.state)).toBe(true);
  expect([waiting(await run(agent, unreleased.state)), shop.ledger]).toEqual([["own"], ["A 500"]]);
});

test("a tool in a namespace is released", async () => {
  const shop = await open();
  const call = functionCall("refund", refund(500).args, { callId: "call_0", namespace: "shop" });
  const agent = shop.agent(new ScriptedModel([[call], [assistantMessage("done")]]));
  agent.tools = toolNamespace({ name: "shop", description: "shop", tools: agent.tools });
  const { state } = await run(agent, "go", { context: { chat: "chat-1" } });
  await decide(shop);
  await release(state);
  await run(agent, state);
  expect(shop.ledger).toEqual(["A 500"]);
});

test("the checked arguments are the ones that run", async () => {
  const shop = await open();
  shop.tools.refund.run = async ({ amount }) => typeof amount;
  expect((await shop.send([refund("40")])).told).toBe("number");
});

test("a refusal reaches the model past an output schema", async () => {
  const shop = await open();
  shop.tools.refund.outputSchema = z.object({ refunded: z.number() });
  const { told } = await shop.send([refund(40), refund(50_000, "B", "call_1")]);
  expect(told).toMatch(/^{"refunded":40}\nThis call was refused/);
});

test("`errorFunction` words the failure of a read", async () => {
  const shop = await open();
  shop.tools.lookup.errorFunction = (_, error) => `Sorry: ${error.message}`;
  const { told } = await shop.send([{ id: "call_0", tool: "lookup", args: { order: "lost" } }]);
  expect(told).toBe("Sorry: the warehouse is offline");
});

test("a replay keeps every digit of a result", async () => {
  const shop = await open();
  const text = '{"receipt": 9007199254740993}';
  let runs = 0;
  shop.tools.refund.run = async () => ++runs && text;
  const turns = [await shop.send([refund(40)]), await shop.send([refund(40)])];
  expect([runs, ...turns.map(({ told }) => told)]).toEqual([1, text, text]);
});

test("a tool's own `needsApproval` is refused, and so is a conversation with no name", async () => {
  const shop = await open();
  await expect(shop.send([refund(40)], { conversation: "" })).rejects.toThrow("must name");
  shop.tools.refund.needsApproval = true;
  expect(() => shop.agent()).toThrow(misuse("has `needsApproval`"));
});
