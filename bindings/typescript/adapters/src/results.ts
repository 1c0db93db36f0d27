/** What a tool gave, and what its framework is given. */

import { type Outcome, ToolError } from "gatewright";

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
  const { status, code, edited_args, is_whole } = outcome;
  if (ran === undefined || (edited_args != null && code !== PAUSED)) return { outcome };
  const isOwn = "error" in ran ? status === "failed" : is_whole;
  return { outcome, own: isOwn ? ran.own : undefined };
}

/** A result as the frameworks send it to a model. */
export function jsonOf(output: unknown): unknown {
  if (typeof output === "string") return output.toWellFormed();
  try {
    const text = JSON.stringify(output) ?? "null";
    return JSON.parse(text, text.includes("\\ud") ? (_, value) => mended(value) : undefined);
  } catch {
    // The tool has run, so this is no failure. The store keeps the result, or says why it cannot.
    return output;
  }
}

/** A tool that shortens text may split an emoji, and the store would refuse the whole result. */
function mended(value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
