import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Policy } from "gatewright";
import { governingHooks } from "gatewright/claude-agent";
import { expect, onTestFinished, test, vi } from "vitest";
import { testEveryPromise } from "./every-adapter.mjs";
import { decide, refund, shopFor, statuses } from "./fixtures.mjs";
import { toldIn } from "./shops/claude-agent.mjs";

testEveryPromise("claude-agent");

const open = () => shopFor("claude-agent");
const bash = (command, id = "call_0") => ({ id, tool: "Bash", args: { command } });
const withBash = { tools: ["Bash"] };

test("of parallel calls one waits, and those behind it are to be sent again", async () => {
  const shop = await open();
  const amounts = Object.entries({ A: 40, B: 500, C: 600 });
  const paused = await shop.send(amounts.map(([order, it]) => refund(it, order, `call_${order}`)));
  expect([paused.isPaused, shop.ledger]).toEqual([true, ["A 40"]]);
  expect(await statuses(shop)).toEqual(["pending_approval", "succeeded"]);
  await decide(shop);
  const again = { ...refund(600, "C", "call_again"), tool: "mcp__shop__refund" };
  const turn = await shop.turn([[again]], paused.state);
  expect(turn.told).toContain("an earlier one was waiting for a person. Send it again.");
  expect([turn.isPaused, shop.ledger]).toEqual([true, ["A 40", "B 500"]]);
  expect((await shop.gw.pending()).map(({ args }) => args.order)).toEqual(["C"]);
});

test("resuming a session with no deferred call ends, and asks the model nothing", async () => {
  const shop = await open();
  const turn = await shop.resume((await shop.send([refund(40)])).state);
  expect([turn.requests, shop.ledger]).toEqual([[], ["A 40"]]);
});

test("a built-in tool waits though it is in `allowedTools`, and runs as edited", async () => {
  const shop = await open();
  const options = { ...withBash, allowedTools: ["Bash"] };
  const paused = await shop.turn([[bash("echo approved >> log")]], undefined, "go", options);
  expect([paused.isPaused, existsSync(join(shop.folder, "log"))]).toEqual([true, false]);
  await decide(shop, "approve", { args: { command: "echo approved twice >> log" } });
  const turn = await shop.turn([], paused.state, undefined, options);
  expect(readFileSync(join(shop.folder, "log"), "utf8")).toBe("approved twice\n");
  expect(turn.told).toContain("An approver changed this call's arguments");
});

test("a command that fails, or that the SDK's own rules stop, has failed", async () => {
  const shop = await open();
  const options = { ...withBash, disallowedTools: ["Bash(touch *)"] };
  await shop.turn([[bash("exit 3"), bash("touch log", "call_1")]], undefined, "go", options);
  const codes = (await shop.gw.executions()).map(({ status, code }) => `${status} ${code}`);
  expect(codes.sort()).toEqual(["failed not_permitted", "failed tool_failed"]);
  expect(existsSync(join(shop.folder, "log"))).toBe(false);
});

test("observe mode permits nothing that the agent would ask about", async () => {
  const shop = await open();
  await shop.gw.setPolicy(Policy.parse("{ mode: observe, rules: [] }", { format: "yaml" }));
  const options = { ...withBash, allowedTools: ["Bash(touch made)"], permissionMode: "default" };
  await shop.turn([[bash("touch made"), bash("touch asked", "call_1")]], undefined, "go", options);
  expect(["made", "asked"].map((it) => existsSync(join(shop.folder, it)))).toEqual([true, false]);
  expect(await statuses(shop)).toEqual(["failed", "succeeded"]);
});

test("a built-in tool's output is cut too", async () => {
  const shop = await open();
  const tools = "{ Bash: { output: [interrupted] }, Read: { output: [file.numLines] } }";
  await shop.gw.setPolicy(Policy.parse(`{ tools: ${tools}, rules: [{ effect: allow }] }`));
  const file_path = join(shop.folder, "card");
  writeFileSync(file_path, "4242-4242");
  const calls = [bash("cat card"), { id: "call_1", tool: "Read", args: { file_path } }];
  const { told } = await shop.turn([calls], undefined, "go", { tools: ["Bash", "Read"] });
  expect(await statuses(shop)).toEqual(["succeeded", "succeeded"]);
  expect(told).not.toContain("4242-4242");
});

test("a result that cannot be stored does not go on uncut", async () => {
  const { gw } = await open();
  await gw.setPolicy(Policy.parse("rules: [{ effect: allow }]"));
  const { PreToolUse, PostToolUse } = governingHooks(gw, { agent: "clerk" });
  const hook = { session_id: "s", tool_use_id: "huge", tool_name: "Bash", tool_input: {} };
  await PreToolUse[0].hooks[0](hook);
  const tool_response = { stdout: "x".repeat(17 << 20) };
  const { hookSpecificOutput } = await PostToolUse[0].hooks[0]({ ...hook, tool_response });
  expect(hookSpecificOutput.updatedToolOutput).toEqual({ stdout: "" });
  expect(hookSpecificOutput.additionalContext).toContain("result_not_stored");
});

test("a subagent's call is answered at once, and runs when sent again", async () => {
  const shop = await open();
  const args = {
    description: "refund",
    prompt: "refund A",
    subagent_type: "clerk",
    run_in_background: false,
  };
  const steps = (n) => [
    [{ id: `agent_${n}`, tool: "Agent", args }],
    [{ ...refund(500, "A", `call_${n}`), tool: "mcp__shop__refund" }],
  ];
  const options = {
    tools: ["Agent"],
    agents: { clerk: { description: "clerk", prompt: "clerk" } },
  };
  const first = await shop.turn(steps(0), undefined, "go", options);
  expect(first.requests.map(toldIn).join()).toContain(
    "Once it is approved, send the same call again.",
  );
  await decide(shop);
  await shop.turn(steps(1), first.state, "again", options);
  expect(shop.ledger).toEqual(["A 500"]);
});

test("a failing store runs nothing", async () => {
  const shop = await open();
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  shop.gw.close();
  expect((await shop.send([refund(40)])).told).toContain("could not be checked");
  expect(shop.ledger).toEqual([]);
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("closed"), "GatewrightWarning");
});
