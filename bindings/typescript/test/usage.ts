// Compiled against the packed package by package.test.mjs, and never run.

import { Gatewright, GatewrightError, type GatingPendingEntry, Policy } from "gatewright";
import { fingerprint } from "gatewright/wasm";
import { z } from "zod";

export async function usage(): Promise<void> {
  const policy = Policy.parse("rules: []", { format: "yaml" });
  policy.check({ tool: "a", args_json: "{}" }).effect satisfies
    | "allow"
    | "deny"
    | "require_approval";
  // @ts-expect-error: the arguments are given in one way only.
  policy.check({ tool: "a", args: {}, args_json: "{}" });
  fingerprint({}) satisfies string;

  const gw = await Gatewright.open({
    policy,
    store: "memory",
    notify: ({ gate }) => gate.pending_id,
  });
  const input = z.object({ on: z.iso.date().transform((day) => new Date(day)) });
  const book = gw.guard({ tool: "book", input, agent: "a" }, async ({ on }) => ({
    on,
    n: on.getDay(),
  }));
  // @ts-expect-error: callers send the schema's input, and the tool gets its output.
  await book({ on: new Date() });

  const outcome = await book({ on: "2026-01-02" });
  // @ts-expect-error: only a success has a result.
  outcome.result.n;
  if (outcome.status === "succeeded") outcome.result satisfies { on: string; n: number };
  if (outcome.status === "denied") outcome.message satisfies string;
  if (outcome.status === "pending_approval") {
    await gw.decide({ pending_id: outcome.pending_id, approver_id: "ana", decision: "approve" });
    await gw.wait(outcome.execution_id, { signal: AbortSignal.timeout(5) });
  }

  const double = gw.guard(
    { tool: "double", input: { type: "object" } },
    (args: { n: number }) => args.n * 2,
  );
  // @ts-expect-error: the function's own parameter types the call.
  await double({ n: "1" }, { agent: "a" });

  const ran = await gw.run({ tool: "a", agent: "b", args: { n: 1 } }, ({ n }) => n + 1);
  if (ran.status === "succeeded") ran.result satisfies number;

  await gw.run({ tool: "a", agent: "b", args: {} as unknown }, (args: { n: number }) => args.n);

  (await gw.pending()) satisfies GatingPendingEntry[];
  for await (const entry of gw.changes()) entry.audit_id satisfies string;
  await gw
    .status("id")
    .catch((error) => error instanceof GatewrightError && error.code === "closed");
}
