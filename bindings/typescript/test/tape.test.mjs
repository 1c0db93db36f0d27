import { describe, expect, test } from "vitest";
import { backends } from "./fixtures.mjs";

// The tape remembers keys and names from call to call, and must never mix them up.
describe.for(backends)("remembered words on %s", ([, { Policy, canonicalize }]) => {
  test("keys of each length come out whole, whatever was written before", () => {
    for (let length = 0; length < 40; length++) {
      for (const key of ["k".repeat(length), `é${"k".repeat(length)}`]) {
        canonicalize("\uffff".repeat(40));
        const value = [
          { [key]: 1 },
          { [key]: "é" },
          { [key]: "x".repeat(8100 + length) },
          { [key]: 2 },
        ];
        expect(canonicalize(value)).toBe(JSON.stringify(value));
      }
    }
  });

  test("more names than it keeps each reach their own rule", () => {
    const names = Array.from({ length: 700 }, (_, n) => `${"tool-".repeat(n % 9)}${n}`);
    const rules = names.map((name) => ({ id: name, tool: name, agent: "a", effect: "allow" }));
    const policy = Policy.parse(JSON.stringify({ rules }));
    const called = [...names, ...names.toReversed()].flatMap((name) => [name, name]);
    expect(called.map((tool) => policy.check({ tool, agent: "a" }).rule)).toEqual(called);
  });

  test("a verdict's texts may be of any length and script", () => {
    for (const reason of ["x", "x".repeat(16_382), "x".repeat(16_383), "a\nb\tc", "é"]) {
      const rules = [{ id: "r", effect: "allow", reason }];
      const verdict = Policy.parse(JSON.stringify({ rules })).check({ tool: "t", args: ["é"] });
      expect(verdict).toMatchObject({ rule: "r", message: reason, args: ["é"] });
    }
  });
});
