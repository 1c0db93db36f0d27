import { now } from "./engine.js";
import { expectFields, expectFunction } from "./expect.js";
import { dispatch } from "./message.js";
import type { AnswerOf, Callbacks, RequestOf } from "./types.js";

/**
 * Checks a grant's signature and expiry, and that it is for this tool and these arguments.
 * The executor must still run each `execution_id` only once.
 */
export function verifyGrant(
  request: RequestOf<"verify_grant">,
  options: Pick<Callbacks, "clock"> = {},
): AnswerOf<"verify_grant"> {
  expectFields(options, "the options of verifyGrant", ["clock"]);
  const { clock = Date.now } = options;
  expectFunction(clock, "`clock`");
  return dispatch({ op: "verify_grant", request, now_ms: now(clock) });
}
