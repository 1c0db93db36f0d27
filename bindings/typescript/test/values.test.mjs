import { createHash } from "node:crypto";
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { backends, refusal } from "./fixtures.mjs";

const nested = (levels) => (levels === 0 ? 1 : [nested(levels - 1)]);

describe.for(backends)("values on %s", ([name, sdk]) => {
  const { canonicalize, fingerprint } = sdk;
  const flaws = (value) => {
    try {
      return canonicalize(value);
    } catch (error) {
      return error.details.input_errors.map(({ path, code }) => `${path} ${code}`);
    }
  };

  test("the backend is the one asked for", () => {
    expect(sdk.backendName()).toBe(name);
  });

  test("numbers have one form, and keys are in UTF-16 order", () => {
    const value = { "\ufb33": -0, "😀": [1.0, 1e-7, 1e21, 2 ** 31, -(2 ** 31), 0.1] };
    const text = '{"😀":[1,1e-7,1e+21,2147483648,-2147483648,0.1],"\ufb33":0}';
    expect(canonicalize(value)).toBe(text);
    expect(fingerprint(value)).toBe(createHash("sha256").update(text).digest("hex"));
  });

  test("text of every length and script survives", () => {
    for (const unit of ["a", "é", "語", "😀", '"\n', "\ufeff", "\0"]) {
      for (const count of [0, 1, 23, 47, 48, 49, 9000]) {
        const text = unit.repeat(count);
        const value = [text, { [text]: `x${text}` }, { [text]: 1 }];
        expect(canonicalize(value)).toBe(JSON.stringify(value));
      }
    }
  });

  test("records that share some keys keep their own, from call to call", () => {
    const keys = (count, prefix) => Array.from({ length: count }, (_, n) => `${prefix}${n + 100}`);
    for (const count of [1, 31, 32, 33, 70]) {
      const records = ["a", "a", "b", "a"].map((prefix) =>
        Object.fromEntries(keys(count, prefix).map((key) => [key, { [key]: count }])),
      );
      expect(canonicalize(records)).toBe(JSON.stringify(records));
    }
  });

  test("a bigint is exact, or refused", () => {
    expect(canonicalize([5n, 9007199254740993n])).toBe("[5,9007199254740993]");
    expect(flaws({ n: 2n ** 64n + 1n })).toEqual(["/n inexact_integer"]);
  });

  test("host values give their usual JSON", () => {
    const value = {
      absent: undefined,
      bare: Object.assign(Object.create(null), { a: 1 }),
      date: new Date(0),
      foreign: runInNewContext("({ list: [{}] })"),
      own: { toJSON: () => ({ b: 2 }) },
      url: new URL("https://example.com"),
    };
    expect(canonicalize(value)).toBe(JSON.stringify(value));
  });

  test.for([
    [new Map([[1, 2]]), "Map"],
    [new Set(), "Set"],
    [new (class Order {})(), "Order"],
    [new Uint8Array(1), "Uint8Array"],
    [new Error("no"), "Error"],
    [Promise.resolve(), "Promise"],
    [Object("boxed"), "String"],
    [new Date(Number.NaN), "Invalid Date"],
    [() => {}, "function"],
    [Symbol("s"), "symbol"],
    [undefined, "undefined"],
  ])("anything else is refused by name: %#", ([value, type]) => {
    expect(() => canonicalize([value])).toThrow(refusal("invalid_arguments", `type .${type}.,`));
  });

  test("every flaw is listed, in canonical order", () => {
    const value = { z: Number.NaN, long: `${"x".repeat(99)}\ud83d`, a: ["\ud83d", "\ude00"] };
    expect(flaws({ ...value, key: { "\ud83d": 1 } })).toEqual([
      "/a/0 lone_surrogate",
      "/a/1 lone_surrogate",
      "/key lone_surrogate",
      "/long lone_surrogate",
      "/z not_finite",
    ]);
  });

  test("`__proto__` is an ordinary key, and inherited keys are not members", () => {
    const text = '{"__proto__":{"x":1},"constructor":2}';
    expect(canonicalize(JSON.parse(text))).toBe(text);
    Object.prototype.extra = 1;
    try {
      expect(canonicalize({ a: 1 })).toBe('{"a":1}');
    } finally {
      delete Object.prototype.extra;
    }
  });

  test("values past a limit are refused without being read to the end", () => {
    const cycle = { a: 1 };
    cycle.self = cycle;
    let shared = [];
    for (let level = 0; level < 100; level++) shared = [shared, shared];

    expect(flaws(nested(128))).toBe(JSON.stringify(nested(128)));
    expect(flaws(nested(129))).toEqual([" too_deep"]);
    expect(flaws(cycle)).toEqual([" too_deep"]);
    expect(flaws(shared)).toEqual([" too_large"]);
    expect(flaws(new Array(2 ** 32 - 1))).toEqual([" too_large"]);
    expect(flaws("x".repeat(16 << 20))).toEqual([" too_large"]);
    expect(flaws("x".repeat((16 << 20) - 2))).toHaveLength(16 << 20);
  });

  test("a getter may call back in, even if that makes memory grow", () => {
    const value = {
      a: "before",
      get b() {
        return canonicalize({ big: "y".repeat(5 << 20) }).length;
      },
      c: "after",
    };
    expect(canonicalize(value)).toBe(`{"a":"before","b":${(5 << 20) + 10},"c":"after"}`);
  });

  test("a getter's exception reaches the caller, and leaves nothing behind", () => {
    const fault = new RangeError("unreadable");
    const toJSON = () => {
      throw fault;
    };
    expect(() => canonicalize({ a: [1, { toJSON }] })).toThrow(fault);
    expect(canonicalize({ a: 1 })).toBe('{"a":1}');
  });

  test("`normalize` is off unless asked for, and a misspelt option is refused", () => {
    expect(canonicalize(" e\u0301 ")).toBe('" e\u0301 "');
    expect(canonicalize(" e\u0301 ", { normalize: true })).toBe('"é"');
    expect(() => canonicalize(1, { normalise: true })).toThrow(
      refusal("invalid_request", "normalise"),
    );
    expect(() => fingerprint(1, { normalize: "no" })).toThrow(
      refusal("invalid_request", "boolean"),
    );
  });
});
