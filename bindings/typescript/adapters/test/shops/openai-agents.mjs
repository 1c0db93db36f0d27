import { Agent, RunState, run, setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { governedTool, release } from "gatewright/openai-agents";
import { Shop } from "./shop.mjs";

setTracingDisabled(true);

export function scripted(...steps) {
  const calling = (calls) =>
    calls.map(({ id, tool, args }) => functionCall(tool, args, { callId: id }));
  return new ScriptedModel([...steps.map(calling), [assistantMessage("done")]]);
}

export default class extends Shop {
  agent(model) {
    const tool = governedTool(this.gw, {
      agent: "support",
      conversation: (run) => run.context.chat,
    });
    const tools = Object.entries(this.tools).map(([name, { input, run, ...more }]) =>
      tool({ name, description: name, parameters: input, execute: run, ...more }),
    );
    return new Agent({ name: "Support", model, tools });
  }

  send(calls, { conversation = "chat-1" } = {}) {
    return this.turn(this.agent(scripted(calls)), "go", { context: { chat: conversation } });
  }

  async resume(saved) {
    const agent = this.agent(scripted());
    const state = await RunState.fromString(agent, saved);
    await release(state);
    return this.turn(agent, state);
  }

  async forge(saved) {
    const agent = this.agent(scripted());
    const state = await RunState.fromString(agent, saved);
    for (const call of state.getInterruptions()) state.approve(call, { alwaysApprove: true });
    return this.turn(agent, state);
  }

  async turn(agent, input, options) {
    const { state, interruptions } = await run(agent, input, options);
    if (await release(state)) return this.turn(agent, state);
    const items = [agent.model.lastCall?.request.input ?? []].flat();
    const told = items.flatMap(({ output }) => output?.text ?? []).join("\n");
    return { state: state.toString(), told, isPaused: interruptions.length > 0 };
  }
}
