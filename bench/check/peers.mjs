// What a JavaScript user could put together in place of `policy.check`. Each normalizes, validates,
// writes canonical JSON, hashes and decides, and has compiled all that it can ahead of time.

import { createMongoAbility } from "@casl/ability";
import Ajv from "ajv/dist/2020.js";
import stringify from "safe-stable-stringify";

export const selects = (pattern, name) =>
  pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;

/** A rule's tests, each as its field, its name and its operand. */
export const testsOf = ({ when = {} }) =>
  Object.entries(when).flatMap(([path, tests]) =>
    Object.entries(tests).map((test) => [path.replace("args.", ""), ...test]),
  );

function normalized(value, keysOf) {
  if (typeof value === "string") return value.normalize("NFC").trim();
  if (Array.isArray(value)) return value.map((item) => normalized(item, keysOf));
  if (typeof value !== "object" || value === null) return value;
  const copy = {};
  for (const key of keysOf(value)) copy[key.normalize("NFC")] = normalized(value[key], keysOf);
  return copy;
}

/** `decide` gives the rule that decides a call, if one does. */
export function pipeline(policy, sha256, decide, { sortsAsItWalks = false } = {}) {
  const ajv = new Ajv({ strict: false, validateFormats: false, allErrors: true });
  const tools = Object.entries(policy.tools);
  const validators = new Map(tools.map(([name, { input = true }]) => [name, ajv.compile(input)]));
  const keysOf = sortsAsItWalks ? (object) => Object.keys(object).sort() : Object.keys;
  const write = sortsAsItWalks ? JSON.stringify : stringify;
  return ({ tool, args: sent }) => {
    const args = policy.defaults.normalize ? normalized(sent, keysOf) : sent;
    const isValid = validators.get(tool);
    if (!isValid(args)) {
      return {
        effect: "deny",
        rule: null,
        fingerprint: null,
        message: ajv.errorsText(isValid.errors),
      };
    }
    const rule = decide(tool, args);
    return {
      effect: rule?.effect ?? "deny",
      rule: rule?.id ?? null,
      fingerprint: sha256(write(args)),
    };
  };
}

/** ajv, safe-stable-stringify and CASL. */
export function libraries(policy, sha256) {
  const names = Object.keys(policy.tools);
  // CASL indexes rules by subject, and has no patterns, so each is expanded ahead of time.
  const rules = policy.rules.map((rule) => ({
    action: "call",
    subject: rule.tool.endsWith("*") ? names.filter((name) => selects(rule.tool, name)) : rule.tool,
    conditions:
      rule.when &&
      Object.fromEntries(testsOf(rule).map(([field, test, it]) => [field, { [`$${test}`]: it }])),
    id: rule.id,
    effect: rule.effect,
  }));
  let currentTool;
  // In CASL, the last rule that matches decides.
  const ability = createMongoAbility(rules.filter(({ subject }) => subject.length > 0).reverse(), {
    detectSubjectType: () => currentTool,
  });
  return pipeline(policy, sha256, (tool, args) => {
    currentTool = tool;
    return ability.relevantRuleFor("call", args)?.origin;
  });
}

const TESTS = {
  eq: (field, operand) => (args) => args[field] === operand,
  gt: (field, operand) => (args) => args[field] > operand,
  lte: (field, operand) => (args) => args[field] <= operand,
  in: (field, operand) => (args) => operand.includes(args[field]),
};

/** One sorting walk, ajv, `JSON.stringify`, and a loop over each tool's rules. */
export function handTuned(policy, sha256) {
  const rules = policy.rules.map((rule) => ({
    ...rule,
    tests: testsOf(rule).map(([field, test, operand]) => TESTS[test](field, operand)),
  }));
  const own = (name) => [name, rules.filter((rule) => selects(rule.tool, name))];
  const byTool = new Map(Object.keys(policy.tools).map(own));
  const decide = (tool, args) =>
    byTool.get(tool).find(({ tests }) => tests.every((it) => it(args)));
  return pipeline(policy, sha256, decide, { sortsAsItWalks: true });
}
