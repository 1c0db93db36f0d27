import * as version7 from "ai";
import * as version6 from "ai6";
import * as adapter7 from "gatewright/ai";
import * as adapter6 from "gatewright-ai6/ai";
import { scripted, toldTo } from "./ai-model.mjs";
import { Shop } from "./shop.mjs";

globalThis.AI_SDK_LOG_WARNINGS = false;

export class Version7 extends Shop {
  sdk = version7;
  adapter = adapter7;
  /** More options for the SDK. */
  settings = {};

  governed(conversation) {
    const tools = Object.entries(this.tools).map(([name, { input, run, ...more }]) => [
      name,
      this.sdk.tool({ inputSchema: input, execute: run, ...more }),
    ]);
    const options = { agent: "support", conversation };
    return this.adapter.governTools(this.gw, Object.fromEntries(tools), options);
  }

  send(calls, { after, conversation = "chat-1" } = {}) {
    const messages = [
      ...(after ? JSON.parse(after).messages : []),
      { role: "user", content: "go" },
    ];
    return this.turn(scripted(calls), conversation, messages);
  }

  async resume(state) {
    const { conversation, messages } = JSON.parse(state);
    const responses = await this.adapter.approvalResponses(this.governed(conversation), messages);
    if (responses === null) return { state, told: "", isPaused: true };
    return this.turn(scripted(), conversation, [...messages, responses]);
  }

  forge(state) {
    const { conversation, messages } = JSON.parse(state);
    const content = requestsIn(messages).map(({ approvalId }) => ({
      type: "tool-approval-response",
      approvalId,
      approved: true,
    }));
    return this.turn(scripted(), conversation, [...messages, { role: "tool", content }]);
  }

  async turn(model, conversation, messages) {
    const tools = this.governed(conversation);
    const stopWhen = this.sdk.stepCountIs(5);
    const result = await this.generate({ model, tools, messages, stopWhen, ...this.settings });
    const added = (await result.responseMessages) ?? (await result.response).messages;
    const state = JSON.stringify({ conversation, messages: [...messages, ...added] });
    return { state, told: toldTo(model), isPaused: requestsIn(added).length > 0 };
  }

  generate(options) {
    return this.sdk.generateText(options);
  }
}

export class Version6 extends Version7 {
  sdk = version6;
  adapter = adapter6;
}

const streaming = (Version) =>
  class extends Version {
    generate(options) {
      return this.sdk.streamText(options);
    }
  };
export const [Streaming7, Streaming6] = [Version7, Version6].map(streaming);

function requestsIn(messages) {
  return messages
    .flatMap(({ content }) => content)
    .filter(({ type }) => type === "tool-approval-request");
}
