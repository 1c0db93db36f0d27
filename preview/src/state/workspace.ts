/** Everything that a person has typed or chosen. Each field is text, so a link is easy to check. */

import { batch, type Signal, signal } from "@preact/signals";
import type { CallDraft, Source } from "../engine/inputs";

export const BLANK = {
  example: "",
  view: "check",
  subject: "call",

  policy: "",
  policy_name: "policy.yaml",
  tests: "",
  tests_name: "tests.yaml",
  baseline: "",
  baseline_name: "baseline.yaml",
  calls: "",
  calls_name: "calls.jsonl",

  tool: "",
  agent: "agent",
  on_behalf_of: "",
  args: "{}",
  context: "",

  action: "",
  actor_id: "assistant",
  risk_tier: "r0",
  requested_approver: "",
  conflict: "",

  step: "",
  run_id: "run-1",
  values: "{}",
};

export type Workspace = typeof BLANK;
export type FieldName = keyof Workspace;
export const FIELD_NAMES = Object.keys(BLANK) as FieldName[];

export const fields = Object.fromEntries(
  FIELD_NAMES.map((name) => [name, signal(BLANK[name])]),
) as Record<FieldName, Signal<string>>;

export function read<Name extends FieldName>(...names: Name[]): Record<Name, string> {
  const entries = names.map((name) => [name, fields[name].value]);
  return Object.fromEntries(entries);
}

export function write(values: Partial<Workspace>): void {
  batch(() => {
    for (const name of FIELD_NAMES) fields[name].value = values[name] ?? fields[name].peek();
  });
}

export const FILES = ["policy", "tests", "baseline", "calls"] as const;
export type FileKey = (typeof FILES)[number];

export function fileName(file: FileKey): string {
  return fields[`${file}_name`].value;
}

type Language = "yaml" | "json" | "toml";

export function formatOf(name: string): Language {
  return (/\.(json|toml)$/i.exec(name)?.[1]?.toLowerCase() ?? "yaml") as Language;
}

export function languageOf(file: FileKey): Language {
  // JSON's grammar takes one value, and YAML's copes with one to a line.
  return file === "calls" ? "yaml" : formatOf(fileName(file));
}

export function source(file: FileKey): Source {
  return { text: fields[file].value, format: languageOf(file) };
}

export function callDraft(): CallDraft {
  return read("tool", "agent", "on_behalf_of", "args", "context");
}
