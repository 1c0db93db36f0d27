import type { Advice } from "./generated.js";
import { dispatch } from "./message.js";
import type { Outcome } from "./types.js";

/** An outcome in words that a model can act on: the result, or what happened and what to do. */
export function advise(outcome: Outcome): Advice {
  return dispatch({ op: "advise", request: { outcome }, now_ms: Date.now() });
}
