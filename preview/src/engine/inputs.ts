/** From what a person typed to what the engine takes. */

import { type Format, Policy } from "gatewright";

export interface Source {
  text: string;
  format: Format | undefined;
}

export type CallDraft = Record<"tool" | "agent" | "on_behalf_of" | "args" | "context", string>;

let newest: (Source & { policy: Policy }) | undefined;

/** A policy that stays open until another is loaded, so typing a call does not parse it again. */
export function load({ text, format }: Source): Policy {
  if (newest?.text !== text || newest.format !== format) {
    const policy = Policy.parse(text, { format });
    const older = newest?.policy;
    // After the answer, which need not wait for this.
    setTimeout(() => older?.close());
    newest = { text, format, policy };
  }
  return newest.policy;
}

/** Lends a policy for the length of `use`. */
export function borrow<T>({ text, format }: Source, use: (policy: Policy) => T): T {
  const policy = Policy.parse(text, { format });
  try {
    return use(policy);
  } finally {
    policy.close();
  }
}

type Section = Record<string, Record<string, unknown> | null>;

/** What a policy adds to an empty one is each of its sections, as JSON, whatever its format. */
export function sectionsOf(policy: Policy): (name: string) => Section {
  const edits = borrow({ text: "{}", format: "json" }, (empty) => empty.diff(policy).edits);
  return (name) =>
    (edits.find(({ path }) => path.length === 1 && path[0] === name)?.after ?? {}) as Section;
}

const ALLOW_ALL: Source = { text: "rules: [{ effect: allow }]", format: undefined };

/** Reads JSON as the engine does, where `JSON.parse` would round numbers and drop repeated keys. */
export function readJson(label: string, text: string): unknown {
  if (text.trim() === "") return undefined;
  const { args, input_errors } = borrow(ALLOW_ALL, (policy) =>
    policy.check({ tool: "any", args_json: text }),
  );
  if (input_errors?.[0]) throw new Error(`${label} cannot be read: ${input_errors[0].message}`);
  return args;
}

export function toCall({ tool, agent, on_behalf_of, args, context }: CallDraft) {
  return {
    tool,
    agent: agent || undefined,
    on_behalf_of: on_behalf_of || undefined,
    args_json: args.trim() === "" ? "{}" : args,
    context: readJson("The context", context),
  };
}
