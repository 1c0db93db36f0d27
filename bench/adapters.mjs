// Times what each TypeScript adapter adds to an allowed call. Run it after `npm run build`.
//
// Each figure is a scripted run with one tool call, less the same run without Gatewright. The Claude
// Agent SDK runs its tools in another process, so only its hooks are timed, without their transport.

import "../bindings/typescript/adapters/install.mjs";
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Gatewright, Policy } from "gatewright";
import { load } from "../bindings/typescript/adapters/load.mjs";

const WARM_UP_ROUNDS = 50;
const ROUNDS = 301;
const POLICY = Policy.parse(`
rules:
  - { tool: refund, when: { args.amount: { gt: 100 } }, effect: require_approval }
  - { tool: refund, effect: allow }
`);
const ARGS = { order: "A", amount: 40 };
const WHO = { agent: "support", conversation: "chat-1" };

const { z } = await load("zod");
const input = z.object({ order: z.string(), amount: z.number() });
let refunds = 0;
const refund = async ({ amount }) => ({ refunded: amount, receipt: ++refunds });

// Each of these gives a function that makes one call, with Gatewright if `gw` is given.

const vercelAi = (sdk, adapter) => async (gw) => {
  const [{ generateText, stepCountIs, tool }, { governTools }] = [
    await load(sdk),
    await load(adapter),
  ];
  const { scripted } = await load("./test/shops/ai-model.mjs");
  const plain = { refund: tool({ inputSchema: input, execute: refund }) };
  const options = { tools: gw ? governTools(gw, plain, WHO) : plain, stopWhen: stepCountIs(2) };
  return (id) =>
    generateText({
      ...options,
      model: scripted([{ id, tool: "refund", args: ARGS }]),
      prompt: "go",
    });
};

async function openAiAgents(gw) {
  const { Agent, run, tool } = await load("@openai/agents");
  const { governedTool } = await load("gatewright/openai-agents");
  const { scripted } = await load("./test/shops/openai-agents.mjs");
  const definition = { name: "refund", description: "", parameters: input, execute: refund };
  const tools = [(gw ? governedTool(gw, WHO) : tool)(definition)];
  return (id) =>
    run(
      new Agent({ name: "Support", tools, model: scripted([{ id, tool: "refund", args: ARGS }]) }),
      "go",
    );
}

async function mcp(gw) {
  const { McpServer } = await load("@modelcontextprotocol/server");
  const { governServer } = await load("gatewright/mcp");
  const { connect } = await load("./test/shops/mcp.mjs");
  const server = new McpServer({ name: "shop", version: "1" });
  if (gw) governServer(gw, server, WHO);
  server.registerTool("refund", { inputSchema: input }, async (args) => ({
    content: [{ type: "text", text: JSON.stringify(await refund(args)) }],
  }));
  const client = await connect(server);
  return () => client.callTool({ name: "refund", arguments: ARGS });
}

async function claudeAgent(gw) {
  if (!gw) return () => refund(ARGS);
  const { governingHooks } = await load("gatewright/claude-agent");
  const { PreToolUse, PostToolUse } = governingHooks(gw, WHO);
  return async (tool_use_id) => {
    const hook = { session_id: "1", tool_use_id, tool_name: "refund", tool_input: ARGS };
    const { hookSpecificOutput } = await PreToolUse[0].hooks[0](hook);
    await PostToolUse[0].hooks[0]({
      ...hook,
      tool_response: await refund(hookSpecificOutput.updatedInput),
    });
  };
}

const ADAPTERS = {
  "Vercel AI SDK 7": vercelAi("ai", "gatewright/ai"),
  "Vercel AI SDK 6": vercelAi("ai6", "gatewright-ai6/ai"),
  "OpenAI Agents": openAiAgents,
  "MCP server": mcp,
  "Claude Agent hooks": claudeAgent,
};

const median = (values) =>
  Number(values.toSorted((a, b) => a - b)[values.length >> 1].toPrecision(3));

async function measure(prepare, database) {
  const open = (store) => Gatewright.open({ policy: POLICY, store });
  const stores = [await open("memory"), await open(database)];
  const variants = [await prepare(), await prepare(stores[0]), await prepare(stores[1])];
  const rounds = [];
  refunds = 0;
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    const times = [];
    // Each goes first as often, since the first after a wait for the disk is slower.
    for (const step of variants.keys()) {
      const index = (round + step) % variants.length;
      const start = performance.now();
      await variants[index](`call_${round}`);
      times[index] = (performance.now() - start) * 1000;
    }
    if (round >= WARM_UP_ROUNDS) rounds.push(times);
  }
  assert.equal(refunds, variants.length * (WARM_UP_ROUNDS + ROUNDS));
  for (const gw of stores) {
    assert.equal((await gw.executions({ limit: 1 }))[0].status, "succeeded");
    gw.close();
  }
  return {
    "alone µs": median(rounds.map(([alone]) => alone)),
    "added in memory µs": median(rounds.map(([alone, memory]) => memory - alone)),
    "added with SQLite µs": median(rounds.map(([alone, , sqlite]) => sqlite - alone)),
  };
}

const folder = mkdtempSync(join(tmpdir(), "gatewright-"));
const rows = {};
for (const [name, prepare] of Object.entries(ADAPTERS)) {
  rows[name] = await measure(prepare, join(folder, `${name}.db`));
}
rmSync(folder, { recursive: true });
console.log(`Node ${process.version}, ${cpus()[0].model}; medians of ${ROUNDS} interleaved rounds`);
console.table(rows);
