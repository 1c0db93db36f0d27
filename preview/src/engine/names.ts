/** The names that a policy defines, to suggest in forms and in the editor. */

import type { Policy } from "gatewright";
import { sectionsOf } from "./inputs";

const MOST_NAMES = 500;

export type Names = {
  /** The subjects of each name under `approvers`. */
  members: Map<string, string[]>;
} & Record<
  "tools" | "fields" | "agents" | "gates" | "bindings" | "people" | "groups" | "actions" | "steps",
  string[]
>;

export function namesIn(policy: Policy): Names {
  const section = sectionsOf(policy);
  const keys = (name: string) => distinct(Object.keys(section(name)));
  const each = (name: string, key: string) =>
    Object.values(section(name)).flatMap((entry) => entry?.[key] ?? []);

  const fields = each("tools", "input").flatMap((input) =>
    Object.keys(Object(input).properties ?? {}),
  );
  const people = [
    ...each("approvers", "subjects"),
    ...each("gates", "approvers").filter((name) => !Object.hasOwn(section("approvers"), `${name}`)),
    ...each("agents", "acts_for").filter((name) => name !== "*"),
    ...each("agents", "owner"),
  ];
  return {
    members: new Map(
      keys("approvers").map((name) => [
        name,
        distinct([section("approvers")[name]?.subjects ?? []].flat()),
      ]),
    ),
    tools: keys("tools"),
    fields: distinct(fields),
    agents: keys("agents"),
    gates: keys("gates"),
    bindings: keys("approvers"),
    people: distinct(people),
    groups: distinct(each("approvers", "groups")),
    actions: keys("actions"),
    steps: keys("steps"),
  };
}

function distinct(names: unknown[]): string[] {
  return [...new Set(names.map(String))].slice(0, MOST_NAMES);
}
