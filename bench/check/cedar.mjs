// A policy in Cedar's language. Running this file translates one from standard input.

import { readFileSync } from "node:fs";
import { testsOf } from "./peers.mjs";

/** Cedar has no fractions, so amounts are in cents. */
export const toCedar = (value) => (typeof value === "number" ? Math.round(value * 100) : value);

/** Every rule permits. Cedar says which of them match, and the first of those decides. */
export function cedarPolicies({ rules }) {
  const condition = ([field, test, operand]) => {
    const [value, wanted] = [`context.${field}`, JSON.stringify(toCedar(operand))];
    const sign = { eq: "==", gt: ">", lte: "<=" }[test];
    return `when { ${sign ? `${value} ${sign} ${wanted}` : `${wanted}.contains(${value})`} }`;
  };
  const policyOf = (rule) => {
    const scope = rule.tool.endsWith("*")
      ? `permit(principal, action, resource) when { context.tool like "${rule.tool}" }`
      : `permit(principal, action == Action::"${rule.tool}", resource)`;
    return `${[scope, ...testsOf(rule).map(condition)].join(" ")};`;
  };
  return rules.map(policyOf).join("\n");
}

if (import.meta.main) console.log(cedarPolicies(JSON.parse(readFileSync(0))));
