/** Governs the function tools of the OpenAI Agents SDK. */

import {
  type Agent,
  type FunctionTool,
  type RunContext,
  type RunState,
  type RunToolApprovalItem,
  tool,
} from "@openai/agents";
import { type Call, canonicalize, type Gatewright, type Outcome, ToolError } from "gatewright";
import { untilAborted } from "./aborting.js";
import { Governor } from "./governor.js";
import { type AdapterOptions, misuse } from "./requests.js";
import { isRecord, jsonOf } from "./results.js";
import { relaxed } from "./schemas.js";
import { words } from "./words.js";

export interface Options<Context> extends AdapterOptions<RunContext<Context>> {
  conversation: NonNullable<AdapterOptions<RunContext<Context>>["conversation"]>;
}

type Definition = Parameters<typeof tool>[0];
type Submit = (context: RunContext, args: unknown, callId?: string) => Promise<Outcome>;
type State = Pick<RunState<unknown, Agent>, "_context" | "approve" | "getInterruptions">;

/** A symbol survives the copying of a tool. */
const SUBMIT = Symbol.for("gatewright.submit");

/**
 * A stand-in for the SDK's `tool`, whose tools have their calls checked. One that needs a person
 * interrupts the run until `release` lets it go on.
 */
export function governedTool<Context = unknown>(
  gw: Gatewright,
  options: Options<Context>,
): typeof tool {
  const governor = new Governor(gw, options, "conversation") as Governor<RunContext>;
  return ((definition: Definition) => governed(governor, definition)) as typeof tool;
}

/**
 * Lets the interrupted calls that wait for nobody go on, and says whether there were any. If so,
 * run the state. What then runs is up to the store.
 */
export async function release(state: State): Promise<boolean> {
  let hasReleased = false;
  for (const interruption of state.getInterruptions()) {
    if (!(await canGoOn(interruption, state._context))) continue;
    state.approve(interruption);
    hasReleased = true;
  }
  return hasReleased;
}

async function canGoOn(
  { agent, rawItem }: RunToolApprovalItem,
  context: RunContext,
): Promise<boolean> {
  if (rawItem.type !== "function_call") return false;
  const namesakes = agent.tools.filter(({ name }) => name === rawItem.name);
  const submits = namesakes.map((it): Submit | undefined => Object(it)[SUBMIT]);
  const [submit] = submits;
  // A tool that is not governed would take this for a person's approval.
  if (submit === undefined || submits.includes(undefined)) return false;
  const args = objectIn(rawItem.arguments);
  // The SDK interrupts for unreadable arguments without asking the tool, so no gate is open.
  if (args === undefined) return true;
  return (await submit(context, args, rawItem.callId)).status !== "pending_approval";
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

  const submit: Submit = async (...call) => governor.submit(await toCall(...call));

  const invoke: FunctionTool["invoke"] = async (context, text, details) => {
    // Read as the SDK reads them for `needsApproval`, so that both name one execution.
    const call = await toCall(context, JSON.parse(text), details?.toolCall?.callId);
    const { outcome, own } = await governor.run(call, async (args) => {
      const start = () => throwing.invoke(context, canonicalize(args), details);
      const output = await untilAborted(start, details?.signal).catch((error) => {
        if (error?.name !== "InvalidToolInputError") throw error;
        throw new ToolError("invalid_arguments", error.originalError?.message ?? error.message);
      });
      return { own: () => output, value: jsonOf(output) };
    });
    try {
      return own ? own() : words(outcome);
    } catch (error) {
      if (definition.errorFunction === null) throw error;
      return definition.errorFunction?.(context, error, details) ?? words(outcome);
    }
  };

  // Yes even once it is decided: if a call goes on without `approve` while another stays
  // interrupted, the SDK saves a state that it cannot load.
  const needsApproval: FunctionTool["needsApproval"] = async (...call) =>
    (await submit(...call)).pending_id !== null;

  // A refusal would not fit the output's schema. The tool still checks its own results.
  const { outputSchema, ...described } = Object.fromEntries(Object.entries(throwing));
  return Object.assign(described as FunctionTool, { invoke, needsApproval, [SUBMIT]: submit });
}

function objectIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A strict schema calls every field required, though the tool has defaults for some. */
function isOptional(field: unknown): boolean {
  if (!isRecord(field)) return false;
  if ("default" in field || [field.type].flat().includes("null")) return true;
  return Array.isArray(field.anyOf) && field.anyOf.some(isOptional);
}
