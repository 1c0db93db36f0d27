/** What the engine says of a policy, with no state. */

import {
  canonicalize,
  type Diagnostic,
  type Explanation,
  Policy,
  type RuleTrace,
} from "gatewright";
import { attempt } from "./attempt";
import { compare } from "./compare";
import { type CallDraft, load, type Source, toCall } from "./inputs";
import { type Names, namesIn } from "./names";
import { type Fold, toRuns } from "./runs";

export interface Checked extends Omit<Explanation, "rules"> {
  runs: (RuleTrace[] | Fold)[];
  deciding: RuleTrace | undefined;
  /** The text that was fingerprinted, but for masked secrets. */
  canonical: string | null;
}

export interface Reviewed {
  diagnostics: Diagnostic[];
  /** Null for a policy that does not load. */
  loaded: { version: string; names: Names } | null;
}

export const authoring = {
  schema: (): unknown => Policy.schema(),

  check: (policy: Source, call: CallDraft) =>
    attempt((): Checked => {
      const { verdict, rules, ...trace } = load(policy).explain(toCall(call));
      const canonical = verdict.fingerprint === null ? null : canonicalize(verdict.args);
      const deciding = rules.find(({ id }) => id === verdict.rule);
      const runs = toRuns(rules);
      return { ...trace, verdict: { ...verdict, args: null }, canonical, runs, deciding };
    }),

  async review(source: Source): Promise<Reviewed> {
    const { value } = await attempt(() => {
      const policy = load(source);
      const loaded = { version: policy.version, names: namesIn(policy) };
      return { diagnostics: policy.lint(), loaded };
    });
    return (
      value ?? {
        diagnostics: Policy.lintText(source.text, { format: source.format }),
        loaded: null,
      }
    );
  },

  test: (policy: Source, { text, format }: Source) =>
    attempt(() => load(policy).test(text, { format })),

  compare,

  /** The call as one line of a log. */
  logLine: (call: CallDraft) =>
    attempt(() => {
      const { tool, agent, on_behalf_of, context, args_json } = toCall(call);
      return canonicalize({ tool, agent, on_behalf_of, context, args_json });
    }),
};
