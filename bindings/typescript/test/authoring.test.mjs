import { describe, expect, test } from "vitest";
import { backends } from "./fixtures.mjs";

const TEXT = `
tools:
  pay: { secret: [iban] }
rules:
  - { id: big, tool: pay, when: { args.amount: { gt: 100 } }, effect: require_approval }
  - { id: small, tool: pay, effect: allow }
  - { id: dead, tool: pay, effect: deny }
`;

describe.for(backends)("the author's tools on %s", ([, { Policy }]) => {
  const policy = Policy.parse(TEXT);

  test("explain follows a call through the rules, and masks secrets", () => {
    const call = { tool: "pay", args: { amount: 9007199254740993n, iban: "XX00" } };
    const { verdict, rules } = policy.explain(call);
    expect(verdict.fingerprint).toBe(policy.check(call).fingerprint);
    expect(verdict.args.iban).not.toBe("XX00");
    expect(rules.map((rule) => rule.result)).toEqual(["passed", "not_reached", "not_reached"]);
    expect(rules[0].tests[1]).toMatchObject({ line: 5, value: "9007199254740993" });
  });

  test("explain answers flawed arguments as check does", () => {
    for (const given of [{ args: { amount: Number.NaN } }, { args_json: Buffer.from("{") }]) {
      const call = { tool: "pay", ...given };
      expect(policy.explain(call).verdict).toEqual(policy.check(call));
    }
    expect(() => policy.explain({ tool: "pay", arguments: {} })).toThrow("unknown field");
  });

  test("test reports failures and unreached rules", () => {
    const text = '[[tests]]\ntool = "pay"\nargs = { amount = 5 }\nexpect = "deny"';
    const report = policy.test(text, { format: "toml" });
    expect([report.passed, report.failed]).toEqual([0, 1]);
    expect(report.unreached_rules.map((rule) => rule.id)).toEqual(["big", "dead"]);
    expect(() => policy.test("tests: [{ tool: pay }]")).toThrow("needs `expect`");
  });

  test("lint finds a dead rule, even in text that does not load", () => {
    const codes = (diagnostics) => diagnostics.map(({ code }) => code);
    expect(codes(policy.lint())).toEqual(["unreachable_rule"]);
    expect(codes(Policy.lintText(`${TEXT}gatez: {}`))).toEqual(["unreachable_rule", "unknown_key"]);
  });

  test("diff gives the edits and the calls that change", () => {
    const after = Policy.parse(TEXT.replace("100", "500"));
    const calls = '{"tool":"pay","args":{"amount":200}}\n'.repeat(3);
    const diff = policy.diff(after, { calls, limit: 1 });
    expect(diff.edits).toMatchObject([{ kind: "changed", before: 100, after: 500 }]);
    expect(diff.calls).toMatchObject({ looser: 3, changes: [{ line: 1 }] });
    expect(policy.diff(policy)).toEqual({ edits: [], calls: null });
    expect(() => policy.diff(TEXT)).toThrow("takes a Policy");
  });

  test("the schema describes a policy file", () => {
    expect(Policy.schema().properties).toHaveProperty("rules");
  });
});
