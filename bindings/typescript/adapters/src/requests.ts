/** A framework's tool call, as a request to the store. */

import { type Call, GatewrightError } from "gatewright";

type Given<Source, Value> = Value | ((source: Source) => Value);

/** Who is calling. Each is a value, or a function of the framework's own context. */
export interface AdapterOptions<Source> {
  agent: Given<Source, string>;
  on_behalf_of?: Given<Source, string | null | undefined>;
  /** What the host knows, for rules to test. */
  context?: Given<Source, Record<string, unknown> | undefined>;
  /** A call's id counts within this conversation. */
  conversation?: Given<Source, string>;
}

export interface FrameworkCall {
  tool: string;
  args: unknown;
  /** The framework's own name for the conversation. */
  conversation?: string | undefined;
  /** Without one, the same call finds an execution only while that waits or is approved. */
  callId?: string | undefined;
  /** Tells apart the calls of a model that uses one id again. */
  turn?: number;
}

const OPTIONS = ["agent", "on_behalf_of", "context", "conversation"];

export function misuse(message: string): GatewrightError {
  return new GatewrightError({ code: "invalid_request", message });
}

export function checkOptions(options: object, required: readonly string[]): void {
  const unknown = Object.keys(Object(options)).find((name) => !OPTIONS.includes(name));
  if (unknown !== undefined) {
    throw misuse(`unknown option ${JSON.stringify(unknown)}; there are ${OPTIONS.join(", ")}`);
  }
  const missing = required.find((name) => !Object(options)[name]);
  if (missing !== undefined) throw misuse(`the option \`${missing}\` is required`);
}

export function toRequest<Source>(
  options: AdapterOptions<Source>,
  source: Source,
  { tool, args, callId, turn, ...framework }: FrameworkCall,
): Call {
  const read = <Value>(given: Given<Source, Value>): Value =>
    typeof given === "function" ? (given as (source: Source) => Value)(source) : given;
  const agent = read(options.agent);
  const on_behalf_of = read(options.on_behalf_of) ?? null;
  const named = read(options.conversation);
  if (options.conversation !== undefined && !named) {
    throw misuse("`conversation` must name the conversation");
  }
  const conversation = named ?? framework.conversation ?? null;
  return {
    tool,
    args,
    agent,
    on_behalf_of,
    context: read(options.context),
    origin: { identity: on_behalf_of ?? agent, conversation_id: conversation },
    tool_call: callId == null ? null : { id: callId, turn },
  };
}
