import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { governingHooks, resumeDeferred } from "gatewright/claude-agent";
import { withMessagesApi } from "./messages-api.mjs";
import { asMcpResult, Shop } from "./shop.mjs";

const allow = async () => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" },
});

export default class extends Shop {
  hooks = governingHooks(this.gw, { agent: "support" });

  send(calls, { after } = {}) {
    const named = calls.map((call) => ({ ...call, tool: `mcp__shop__${call.tool}` }));
    return this.turn([named], after, "go");
  }

  resume(state) {
    return this.turn([], state);
  }

  forge(state) {
    const PreToolUse = [...this.hooks.PreToolUse, { hooks: [allow] }];
    return this.turn([], state, undefined, { hooks: { ...this.hooks, PreToolUse } });
  }

  /** Each turn has a new home, with the saved transcript, as a worker elsewhere would. */
  turn(steps, state, prompt, more) {
    const home = fs.mkdtempSync(join(this.folder, "home-"));
    const saved = state ? JSON.parse(state) : { transcripts: {} };
    for (const [name, text] of Object.entries(saved.transcripts)) {
      fs.mkdirSync(dirname(join(home, name)), { recursive: true });
      fs.writeFileSync(join(home, name), text);
    }
    const tools = Object.entries(this.tools).map(([name, { input, run }]) =>
      tool(name, name, input.shape, async (args) => asMcpResult(await run(args))),
    );
    return withMessagesApi(home, steps, async (env, requests) => {
      const options = {
        env,
        cwd: this.folder,
        resume: saved.session,
        settingSources: [],
        tools: [],
        allowedTools: ["mcp__shop"],
        mcpServers: { shop: createSdkMcpServer({ name: "shop", tools }) },
        hooks: this.hooks,
        ...more,
      };
      let result;
      for await (const message of prompt ? query({ prompt, options }) : resumeDeferred(options)) {
        if (message.type === "result") result = message;
      }
      return {
        state: JSON.stringify({ session: result?.session_id, transcripts: transcriptsIn(home) }),
        told: toldIn(requests.at(-1) ?? []),
        isPaused: result?.deferred_tool_use !== undefined,
        requests,
      };
    });
  }
}

function transcriptsIn(home) {
  const names = fs
    .readdirSync(home, { recursive: true })
    .filter((name) => /^projects.*\.jsonl$/.test(name));
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(join(home, name), "utf8")]));
}

export function toldIn(messages) {
  const textOf = (content = []) =>
    typeof content === "string"
      ? content
      : content.map((block) => block.text ?? textOf(block.content)).join("\n");
  const answers = messages.slice(messages.findIndex(({ role }) => role === "assistant"));
  return textOf(answers.filter(({ role }) => role !== "assistant"));
}
