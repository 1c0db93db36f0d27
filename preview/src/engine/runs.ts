/** A trace's rules in the rows that are drawn. */

import type { RuleTrace } from "gatewright";

/** A run of more rules than this that made no difference is folded into one row. */
const LONGEST_RUN = 4;

export interface Fold {
  result: RuleTrace["result"];
  length: number;
  /** The rules. As text they reach the page far sooner, and most folds are never opened. */
  json: string;
}

/** Neighbours that failed, or were not reached, form a run. Every other rule stands alone. */
export function toRuns(rules: RuleTrace[]): (RuleTrace[] | Fold)[] {
  const runs: [RuleTrace, ...RuleTrace[]][] = [];
  for (const rule of rules) {
    const run = runs.at(-1);
    const isIdle = rule.result === "failed" || rule.result === "not_reached";
    if (isIdle && run?.[0].result === rule.result) run.push(rule);
    else runs.push([rule]);
  }
  return runs.map((run) =>
    run.length > LONGEST_RUN
      ? { result: run[0].result, length: run.length, json: JSON.stringify(run) }
      : run,
  );
}
