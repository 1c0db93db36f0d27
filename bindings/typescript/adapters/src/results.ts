/** What a tool gave, and what its framework is given. */

import { canonicalize, type Outcome, ToolError } from "gatewright";

/** How a tool's run ended. */
export interface Ran<Output> {
  /** Returns or throws what the framework would get without Gatewright. */
  own(): Output;
  /** The result to store, as JSON data. */
  value?: unknown;
  /** The failure to store. */
  error?: unknown;
}

export interface Answer<Output> {
  outcome: Outcome;
  /** Set if the tool ran here, and its own output says all that there is to say, and no more. */
  own?: (() => Output) | undefined;
}

/** The tool used its framework's own pause, and will be started again from the top. */
export const PAUSED = "tool_paused";

export function paused<Output>(own: () => Output): Ran<Output> {
  return { own, error: new ToolError(PAUSED, "the tool stopped to ask for input") };
}

export function toAnswer<Output>(outcome: Outcome, ran: Ran<Output> | undefined): Answer<Output> {
  const { status, code, edited_args, result } = outcome;
  if (ran === undefined || (edited_args != null && code !== PAUSED)) return { outcome };
  const isWhole = status === "succeeded" && code === null && isUncut(result, ran.value);
  return { outcome, own: isWhole || status === "failed" ? ran.own : undefined };
}

/** The store cuts a result to the policy's `output` fields. */
export function isUncut(stored: unknown, value: unknown): boolean {
  return stored === value || canonicalize(stored) === canonicalize(value ?? null);
}

/** A result as the frameworks send it to a model. */
export function jsonOf(output: unknown): unknown {
  if (typeof output === "string") return output;
  try {
    return JSON.parse(JSON.stringify(output) ?? "null");
  } catch {
    // The tool has run, so this is no failure. The store keeps the result, or says why it cannot.
    return output;
  }
}

/** `jsonOf`, but it reads text that holds an object or a list, so that `output` can cut it. */
export function parsed(output: unknown): unknown {
  if (typeof output !== "string" || !/^\s*[[{]/.test(output)) return jsonOf(output);
  try {
    return JSON.parse(output, refuseRounded);
  } catch {
    return output;
  }
}

/** Text with an integer that JavaScript would round stays text, so that a replay is exact. */
function refuseRounded(_key: string, value: unknown): unknown {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    throw new RangeError();
  return value;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
