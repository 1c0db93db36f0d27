import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { backends, POLICY, refund, refusal, scratchFolder } from "./fixtures.mjs";

describe.for(backends)("Policy on %s", ([, { Policy, fingerprint }]) => {
  const policy = Policy.parse(POLICY);
  const argsOf = (given) => policy.check({ tool: "echo", ...given }).args;

  test("a verdict behaves as a plain object", () => {
    const plain = {
      effect: "require_approval",
      rule: "big-refunds",
      code: null,
      message: null,
      fingerprint: fingerprint({ amount: 500 }),
      input_errors: null,
      args: { amount: 500 },
    };
    const verdict = () => policy.check(refund(500));
    assert.deepEqual(verdict(), plain);
    assert.deepEqual({ ...verdict() }, plain);
    assert.deepEqual(structuredClone(verdict()), plain);
    assert.deepEqual(Object.freeze(verdict()).args, plain.args);
    expect(verdict()).toStrictEqual(plain);
    expect(JSON.stringify(verdict())).toBe(JSON.stringify(plain));
    expect(fingerprint(verdict())).toBe(fingerprint(plain));
    expect(inspect(verdict())).toBe(inspect(plain));
    expect(() => Object.assign(verdict(), { args: 1 })).toThrow(TypeError);
  });

  test("a verdict's arguments outlive the caller's object, later checks and the policy", () => {
    const brief = Policy.parse(POLICY);
    const args = { note: "é😀".repeat(3000) };
    const verdict = brief.check({ tool: "echo", args });
    const expected = { args: { ...args }, fingerprint: fingerprint(args), rule: "the-rest" };
    args.note = "changed";
    brief.check(refund(1));
    brief.close();
    expect(verdict).toMatchObject(expected);
    expect(verdict.args).toBe(verdict.args);
  });

  test("messages in any script come back whole", () => {
    expect(policy.check({ tool: "delete" }).message).toContain("لا يجوز الحذف");
  });

  test("an integer is a bigint only where a number would print differently", () => {
    const args_json = '[9007199254740992,9007199254740993,-9007199254740993,1e21,"𐀀12"]';
    expect(argsOf({ args_json })).toEqual([
      2 ** 53,
      2n ** 53n + 1n,
      -(2n ** 53n) - 1n,
      1e21,
      "𐀀12",
    ]);
  });

  test("`__proto__` comes back as an own key", () => {
    for (const extra of ["1", "9007199254740993"]) {
      const args = argsOf({ args_json: `{"__proto__":{"x":1},"n":${extra}}` });
      expect(Object.keys(args)).toEqual(["__proto__", "n"]);
      expect(args.x).toBeUndefined();
    }
  });

  test("raw JSON may be a string or bytes", () => {
    const bytes = new TextEncoder().encode('..{"é":1}');
    for (const args_json of ['{"é":1}', bytes.subarray(2), bytes.buffer.slice(2)]) {
      expect(argsOf({ args_json })).toEqual({ é: 1 });
    }
  });

  test.for([
    [{ args_json: '{"n":1,"n":900}' }, "duplicate_key"],
    [{ args_json: '"\ud83d"' }, "lone_surrogate"],
    [{ args_json: "" }, "invalid_json"],
    [{ args_json: new Uint8Array([0x22, 0xff, 0x22]) }, "invalid_json"],
    [{ args_json: " ".repeat(17 << 20) }, "too_large"],
    [{ args: { when: new Map() } }, "unsupported_type"],
  ])("flawed arguments are a denial: %#", ([given, code]) => {
    expect(policy.check({ tool: "echo", ...given })).toMatchObject({
      effect: "deny",
      code: "invalid_arguments",
      args: null,
      input_errors: [{ code }],
    });
  });

  test.for([
    [undefined, "must be an object"],
    [{}, "`tool` must be text"],
    [{ tool: "a", agent: 7 }, "`agent` must be text"],
    [{ tool: "\ud83d" }, "surrogate"],
    [{ tool: "a", arguments: {} }, '"arguments"'],
    [{ tool: "a", args: {}, args_json: "{}" }, "not both"],
    [{ tool: "a", args_json: {} }, "string or bytes"],
    [{ tool: "a", context: { n: Number.NaN } }, "finite"],
  ])("a malformed call is misuse: %#", ([call, words]) => {
    expect(() => policy.check(call)).toThrow(refusal("invalid_request", words));
  });

  test("a closed policy says so, even after its number is given out again", () => {
    const closed = Policy.parse(POLICY);
    closed[Symbol.dispose]();
    const next = Policy.parse(POLICY);
    closed.close();
    expect(() => closed.check(refund(1))).toThrow(refusal("closed"));
    expect(next.check(refund(1)).effect).toBe("allow");
  });

  test("a bad policy's error locates the problem", () => {
    expect(() => Policy.parse("version: 1\nrulez: []")).toThrow(
      expect.objectContaining({
        code: "invalid_policy",
        diagnostics: [expect.objectContaining({ line: 2, column: 1, suggestion: "rules" })],
      }),
    );
    expect(() => Policy.parse(POLICY, { fromat: "yaml" })).toThrow(refusal("invalid_request"));
    expect(() => Policy.parse({ rules: [] })).toThrow(
      refusal("invalid_request", "string or bytes"),
    );
  });

  test("a file loads by path or URL, in the format of its extension", () => {
    const folder = scratchFolder();
    const path = join(folder, "سياسة.toml");
    writeFileSync(path, '\ufeff[[rules]]\r\ntool = "a"\r\neffect = "allow"\r\n');
    const { version } = Policy.parse("rules: [{ tool: a, effect: allow }]");
    expect(Policy.load(path).version).toBe(version);
    expect(Policy.load(pathToFileURL(path)).format).toBe("toml");
    expect(() => Policy.load(folder)).toThrow(refusal("invalid_policy"));
    expect(() => Policy.load(join(folder, "gone.yaml"))).toThrow(refusal("invalid_policy", "gone"));
    expect(() => Policy.load()).toThrow(refusal("invalid_request", "path"));
  });
});
