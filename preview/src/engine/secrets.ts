/** Has the engine mask a call's arguments. */

import { canonicalize, Policy } from "gatewright";
import { borrow, type Source, sectionsOf } from "./inputs";

/** A call's arguments: a value, or raw JSON text. */
export type Sent = { args: unknown } | { args_json: string };

/** Null if there is no telling what is secret. */
export type Masked = { args: unknown; hasSecret: boolean } | null;

export interface Secrets {
  /** Whether a call of this tool could hold one. Without a name, whether any call could. */
  concern(tool?: string): boolean;
  mask(tool: string | undefined, sent: Sent): Masked;
  close(): void;
}

/** For a policy that does not load. */
export const UNKNOWN_SECRETS: Secrets = { concern: () => true, mask: () => null, close() {} };

/** The `secret` list of each tool that a policy declares. It throws if the policy does not load. */
export function secretLists(source: Source): [tool: string, fields: unknown[]][] {
  const tools = Object.entries(borrow(source, sectionsOf)("tools"));
  return tools.map(([name, tool]) => [name, [tool?.secret ?? []].flat()]);
}

/**
 * Masks under a policy that has only these lists, since `explain` gives no arguments that a schema
 * refuses, and converts the others. A tool that is not declared may be a misspelling of any.
 */
export function secretsOf(lists: ReturnType<typeof secretLists>): Secrets {
  const fieldsOf = (some: typeof lists) => [...new Set(some.flatMap(([, fields]) => fields))];
  const byTool = Map.groupBy(lists, ([name]): string | undefined => name).set(undefined, lists);
  // They go by number, so that no two names look alike.
  const standIns = new Map<string | undefined, string | null>();
  const tools: Record<string, object> = {};
  for (const [name, some] of byTool) {
    const [secret, standIn] = [fieldsOf(some), `tool${standIns.size}`];
    standIns.set(name, secret.length > 0 ? standIn : null);
    if (secret.length > 0) tools[standIn] = { secret };
  }
  const standInFor = (name?: string) => standIns.get(standIns.has(name) ? name : undefined);
  const policy = Policy.parse(canonicalize({ tools, rules: [{ effect: "allow" }] }));

  return {
    concern: (name) => standInFor(name) !== null,
    mask(name, sent) {
      const tool = standInFor(name);
      if (!tool) return { args: undefined, hasSecret: false };
      const plain = policy.check({ tool, ...sent });
      if (plain.fingerprint === null) return null;
      const { args } = policy.explain({ tool, ...sent }).verdict;
      return { args, hasSecret: canonicalize(args) !== canonicalize(plain.args) };
    },
    close: () => policy.close(),
  };
}
