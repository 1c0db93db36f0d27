import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** A model that makes each step's calls in turn, and then says "done". Both versions accept it. */
export function scripted(...steps) {
  const next = () => {
    const calls = (steps.shift() ?? []).map(({ id, tool, args }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: tool,
      input: JSON.stringify(args),
    }));
    return { calls, finishReason: { unified: calls.length ? "tool-calls" : "stop" }, usage };
  };
  return new MockLanguageModelV3({
    async doGenerate() {
      const { calls, ...end } = next();
      return {
        content: calls.length ? calls : [{ type: "text", text: "done" }],
        ...end,
        warnings: [],
      };
    },
    async doStream() {
      const { calls, ...end } = next();
      const text = ["text-start", "text-delta", "text-end"].map((type) => ({
        type,
        id: "0",
        delta: "done",
      }));
      const chunks = [...(calls.length ? calls : text), { type: "finish", ...end }];
      return {
        stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }),
      };
    },
  });
}

export function toldTo(model) {
  const { prompt = [] } = [...model.doGenerateCalls, ...model.doStreamCalls].at(-1) ?? {};
  const textOf = ({ output: { value } }) =>
    typeof value === "string" ? value : JSON.stringify(value);
  return prompt
    .flatMap(({ role, content }) => (role === "tool" ? content.map(textOf) : []))
    .join("\n");
}
