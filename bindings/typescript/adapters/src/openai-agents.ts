/** Governs the function tools of the OpenAI Agents SDK. */

import { type FunctionTool, type RunContext, type RunState, tool } from "@openai/agents";
import { type Call, canonicalize, type Gatewright, ToolError } from "gatewright";
import { untilAborted } from "./aborting.js";
import { Governor } from "./governor.js";
import { type AdapterOptions, misuse } from "./requests.js";
import { isRecord, parsed } from "./results.js";
import { relaxed } from "./schemas.js";
import { words } from "./words.js";

export interface Options<Context> extends AdapterOptions<RunContext<Context>> {
  conversation: NonNullable<AdapterOptions<RunContext<Context>>["conversation"]>;
}

const UNREADABLE =
  "This call was refused, and did not run: its arguments are not a JSON object " +
  "(invalid_arguments). Correct the arguments, and send it again.";

type Definition = Parameters<typeof tool>[0];

/**
 * A stand-in for the SDK's `tool`, whose tools have their calls checked. One that waits for a
 * person interrupts the run; resume by running the saved `RunState`.
 */
export function governedTool<Context = unknown>(
  gw: Gatewright,
  options: Options<Context>,
): typeof tool {
  const governor = new Governor(gw, options, "conversation") as Governor<RunContext>;
  return ((definition: Definition) => governed(governor, definition)) as typeof tool;
}

/**
 * The SDK interrupts a run, without asking any tool, when a call's arguments are not a JSON object.
 * No gate opens for such a call. This refuses each, and says whether to run the state again.
 */
export function refuseUnreadable(
  state: Pick<RunState<unknown, never>, "getInterruptions" | "reject">,
): boolean {
  const unreadable = state
    .getInterruptions()
    .filter(({ rawItem }) => rawItem.type === "function_call" && !holdsObject(rawItem.arguments));
  for (const interruption of unreadable) state.reject(interruption, { message: UNREADABLE });
  return unreadable.length > 0;
}

function governed(governor: Governor<RunContext>, definition: Definition): FunctionTool {
  if (definition.needsApproval) {
    throw misuse(`"${definition.name}" has \`needsApproval\`; say that in the policy instead`);
  }
  // The SDK would turn an exception into text, and a write that timed out into a success. A tool
  // that has been built hides this setting, which is why the definition is needed.
  const throwing = tool({ ...definition, errorFunction: null } as Definition);
  const { name } = throwing;
  const schema = relaxed(throwing.parameters, isOptional);

  async function toCall(context: RunContext, args: unknown, callId?: string): Promise<Call> {
    await governor.register(name, schema);
    return governor.call(context, { tool: name, args, callId });
  }

  const invoke: FunctionTool["invoke"] = async (context, text, details) => {
    // Read as the SDK reads them for `needsApproval`, so that both name one execution.
    const call = await toCall(context, JSON.parse(text), details?.toolCall?.callId);
    const { outcome, own } = await governor.run(call, async (args) => {
      const input = canonicalize(args);
      const start = () => throwing.invoke(context, input, details);
      const output = await untilAborted(start, details?.signal).catch((error) => {
        if (error?.name !== "InvalidToolInputError") throw error;
        throw new ToolError("invalid_arguments", error.originalError?.message ?? error.message);
      });
      return { own: () => output, value: parsed(output) };
    });
    try {
      return own ? own() : words(outcome);
    } catch (error) {
      if (definition.errorFunction === null) throw error;
      return definition.errorFunction?.(context, error, details) ?? words(outcome);
    }
  };

  // A refusal would not fit the output's schema. The tool still checks its own results.
  const { outputSchema, ...described } = Object.fromEntries(Object.entries(throwing));
  return {
    ...(described as FunctionTool),
    invoke,
    needsApproval: async (context, args, callId) =>
      governor.isWaiting(await toCall(context, args, callId)),
  };
}

function holdsObject(text: string): boolean {
  try {
    return isRecord(JSON.parse(text));
  } catch {
    return false;
  }
}

/** A strict schema calls every field required, though the tool has defaults for some. */
function isOptional(field: unknown): boolean {
  if (!isRecord(field)) return false;
  if ("default" in field || [field.type].flat().includes("null")) return true;
  return Array.isArray(field.anyOf) && field.anyOf.some(isOptional);
}
