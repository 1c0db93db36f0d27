/** Runs a tool under a claim, and reports what happened. */

import type { Engine } from "./engine.js";
import { describe, ToolError } from "./errors.js";
import type { AnswerOf, Outcome, RequestOf, Running, Tool } from "./types.js";

type Failure = NonNullable<RequestOf<"complete">["error"]>;

/** Runs the tool if this caller won the claim. Otherwise the claim says how the call stands. */
export async function execute<Args, Result>(
  engine: Engine,
  claimed: AnswerOf<"claim">,
  tool: Tool<Args, Result>,
): Promise<Outcome<Result>> {
  const { execution_id, token, args, renew_after_ms } = claimed;
  if (token === null || renew_after_ms === null) {
    const { token, args, renew_after_ms, ...outcome } = claimed;
    return outcome as Outcome<Result>;
  }
  const claim = { execution_id, token };
  const running: Running = { execution_id, grant: () => engine.send("grant", claim) };
  // If renewals keep failing the lease runs out, and the call is `unknown` until `complete`.
  const release = engine.leases.keep(renew_after_ms, () => {
    engine.send("renew", claim).catch(() => {});
  });

  let result: Result | undefined;
  let error: Failure | undefined;
  try {
    result = await tool(args as Args, running);
  } catch (thrown) {
    error = await toFailure(engine, thrown);
  } finally {
    release();
  }
  const report = { execution_id, token, error };
  return (await engine.send("complete", report, { result })) as Outcome<Result>;
}

async function toFailure(engine: Engine, thrown: unknown): Promise<Failure> {
  const failure: Failure = { message: describe(thrown) };
  if (thrown instanceof ToolError) failure.code = describe(thrown.code);
  try {
    const status = await engine.callbacks.classify?.(thrown);
    return status === "failed" || status === "unknown" ? { ...failure, status } : failure;
  } catch {
    // A fault in `classify` must not hide that the tool ran.
    return failure;
  }
}
