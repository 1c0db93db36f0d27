/** Governs the tools of the Vercel AI SDK, versions 6 and 7. */

import {
  asSchema,
  jsonSchema,
  type ModelMessage,
  type Tool,
  type ToolModelMessage,
  type ToolSet,
} from "ai";
import { type Call, type Gatewright, type Outcome, ToolError } from "gatewright";
import { approvalRequests, earlierUses, isAnswered } from "./ai-history.js";
import { Governor } from "./governor.js";
import { type AdapterOptions, misuse } from "./requests.js";
import { isRecord, jsonOf } from "./results.js";
import { editNotice, words } from "./words.js";

/** What the SDK tells a tool of its call. */
export interface ToolCallSource {
  toolCallId: string;
  messages: ModelMessage[];
}

export interface Options extends AdapterOptions<ToolCallSource> {
  conversation: NonNullable<AdapterOptions<ToolCallSource>["conversation"]>;
}

type IsWaiting = (input: unknown, source: ToolCallSource) => Promise<boolean>;

/** A symbol survives the copying of a tool. */
const IS_WAITING = Symbol.for("gatewright.isWaiting");

/** Copies of `tools` whose calls are checked. One that waits for a person ends the generation. */
export function governTools<Tools extends ToolSet>(
  gw: Gatewright,
  tools: Tools,
  options: Options,
): Tools {
  const governor = new Governor(gw, options, "conversation");
  const govern = ([name, tool]: [string, unknown]) => [
    name,
    governed(governor, name, tool as Tool),
  ];
  return Object.fromEntries(Object.entries(tools).map(govern));
}

/**
 * The message to add to `messages` in order to resume, or null while a call still waits for a
 * person. It only lets the SDK go on: what runs is up to the store.
 */
export async function approvalResponses(
  tools: ToolSet,
  messages: ModelMessage[],
): Promise<ToolModelMessage | null> {
  const content: ToolModelMessage["content"] = [];
  for (const { approvalId, call } of approvalRequests(messages)) {
    const isWaiting: IsWaiting | undefined = Object(tools[call.toolName])[IS_WAITING];
    if (isWaiting === undefined) continue;
    if (await isWaiting(call.input, { toolCallId: call.toolCallId, messages })) return null;
    content.push({ type: "tool-approval-response", approvalId, approved: true });
  }
  return { role: "tool", content };
}

function governed(governor: Governor<ToolCallSource>, name: string, tool: Tool): object {
  const { execute, needsApproval, toModelOutput } = tool;
  if (execute === undefined) {
    throw misuse(`${JSON.stringify(name)} has no \`execute\`, so it would run out of sight`);
  }
  if (needsApproval) {
    throw misuse(`${JSON.stringify(name)} has \`needsApproval\`; say that in the policy instead`);
  }
  const schema = asSchema(tool.inputSchema);

  async function toCall(args: unknown, source: ToolCallSource): Promise<Call> {
    await governor.register(name, await schema.jsonSchema);
    const callId = source.toolCallId;
    const turn = earlierUses(source.messages, callId);
    return governor.call(source, { tool: name, args, callId, turn });
  }

  const isWaiting: IsWaiting = async (input, source) =>
    (await governor.submit(await toCall(input, source))).status === "pending_approval";

  const perform = async (args: unknown, execution: ToolCallSource) => {
    const read = (await schema.validate?.(args)) ?? { success: true, value: args };
    if (!read.success) throw new ToolError("invalid_arguments", read.error.message);
    const output = await finalOf(execute.call(tool, read.value, execution as never));
    return { own: () => output, value: jsonOf(output) };
  };

  return {
    ...tool,
    [IS_WAITING]: isWaiting,
    // Rules see the input as it was sent. Its transforms come later, from the checked arguments.
    inputSchema: jsonSchema(() => schema.jsonSchema, {
      async validate(value) {
        const read = await schema.validate?.(value);
        return read?.success === false ? read : { success: true, value };
      },
    }),
    // Version 6 asks again on resuming, and takes "no" to mean that the approval was forged.
    needsApproval: async (input: unknown, source: ToolCallSource) =>
      isAnswered(source.messages, source.toolCallId) || isWaiting(input, source),
    async execute(input: unknown, execution: ToolCallSource) {
      const call = await toCall(input, execution);
      const { outcome, own } = await governor.run(call, (args) => perform(args, execution));
      return own ? own() : outputOf(outcome);
    },
    toModelOutput: toModelOutput && keepingNotice(toModelOutput),
  };
}

/** A tool's preliminary outputs are not passed on, since the policy's `output` has not cut them. */
async function finalOf(output: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(output))) return output;
  let last: unknown;
  for await (last of output as AsyncIterable<unknown>);
  return last;
}

/** The application reads a result too, so the notice of an edit goes beside an object's fields. */
function outputOf(outcome: Outcome): unknown {
  const { status, code, result } = outcome;
  if (status !== "succeeded" || code !== null) throw new ToolError(code ?? status, words(outcome));
  const gatewright_notice = editNotice(outcome);
  if (gatewright_notice === undefined) return result;
  return { ...(isRecord(result) ? result : { gatewright_result: result }), gatewright_notice };
}

type ToModelOutput = NonNullable<Tool["toModelOutput"]>;

function keepingNotice(convert: ToModelOutput): ToModelOutput {
  return async (call) => {
    if (typeof call.output?.gatewright_notice !== "string") return convert(call);
    const { gatewright_notice: text, ...fields } = call.output;
    const result = "gatewright_result" in fields ? fields.gatewright_result : fields;
    const output = await convert({ ...call, output: result });
    if (!("value" in output)) return output;
    if (output.type === "content") {
      return { ...output, value: [{ type: "text", text }, ...output.value] };
    }
    const rest = typeof output.value === "string" ? output.value : JSON.stringify(output.value);
    return { type: "text", value: `${text}\n${rest}` };
  };
}
