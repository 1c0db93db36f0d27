// What `check` is timed on: the shared workload, and then other shapes of input, each at its usual
// size and at ten times that. Running this file prints them all, for the benchmark in Python.

import { existsSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as workload from "../workload.mjs";

const REAL_TOOLS = join(import.meta.dirname, "../../../shared/data/mcp-tools");
const TOOL = "shop.orders.create";
const ALLOW = { id: "rest", tool: TOOL, effect: "allow" };
const { small } = workload.calls();
const [ORDER] = Object.values(workload.policy(5).tools).map(({ input }) => input);

const times = (length, item) => Array.from({ length }, (_, index) => item(index));
const call = (args, tool = TOOL) => ({ tool, agent: "purchasing", args });
const orders = (change) => small.map(({ args }, index) => call({ ...args, ...change(index) }));

function policy({ input, rules = [ALLOW], normalize = true }) {
  return { defaults: { normalize }, tools: { [TOOL]: input ? { input } : {} }, rules };
}

const withLines = (scale) => orders(() => ({ lines: times(2 * scale, line) }));
const line = (n) => ({
  sku: `S-${n}`,
  name: "bolt",
  quantity: n + 1,
  unit_price: 2.5,
  taxable: true,
});
const prose = (phrase) => (scale) => ({
  policy: policy({ input: ORDER }),
  calls: orders(() => ({ note: phrase.repeat(20 * scale) })),
});

/** A value with a schema's required fields. It need not be valid, as long as all agree. */
function example(schema, scale) {
  const { type, properties = {}, required = [], items = {} } = schema;
  const examples = {
    object: () =>
      Object.fromEntries(required.map((key) => [key, example(properties[key] ?? {}, scale)])),
    array: () => times(scale, () => example(items, 1)),
    boolean: () => true,
    integer: () => schema.minimum ?? 1,
    number: () => schema.minimum ?? 1,
  };
  return schema.enum?.[0] ?? examples[type]?.() ?? "octo-cat".repeat(scale);
}

function realSchemas(scale) {
  const tools = globSync(`${REAL_TOOLS}/*/*.json`).map((path) => JSON.parse(readFileSync(path)));
  const declared = tools.map(({ name, inputSchema }) => [name, { input: inputSchema }]);
  const rules = tools.map(({ name }, index) => ({ id: `r${index}`, tool: name, effect: "allow" }));
  return {
    policy: { defaults: { normalize: true }, tools: Object.fromEntries(declared), rules },
    calls: tools.map(({ name, inputSchema }) => call(example(inputSchema, scale), name)),
  };
}

const SHAPES = {
  "no schema": (scale) => ({ policy: policy({}), calls: withLines(scale) }),
  ...(existsSync(REAL_TOOLS) && { "real schemas": realSchemas }),
  "normalize off": (scale) => ({
    policy: policy({ input: ORDER, normalize: false }),
    calls: withLines(scale),
  }),
  floats: (scale) => ({
    policy: policy({
      input: workload.record({ xs: { type: "array", items: { type: "number" } } }),
    }),
    calls: [call({ xs: times(100 * scale, (n) => 1 + Math.sqrt(n + 0.5)) })],
  }),
  Arabic: prose("يرجى شحن الطلب إلى المستودع الرئيسي "),
  Chinese: prose("请将订单发往主仓库并通知收货人。"),
  emoji: prose("Shipped 📦 thanks 👍🏽 👩‍💻 "),
  "deep nesting": (scale) => ({
    policy: policy({}),
    calls: [call(times(12 * scale, (n) => n).reduce((inner, n) => ({ inner, n }), {}))],
  }),
  "10,000 keys": (scale) => ({
    policy: policy({}),
    calls: [
      call(Object.fromEntries(times(10_000 * scale, (n) => [`key-${(n * 7919) % 1_000_003}`, n]))),
    ],
  }),
  denials: (scale) => ({
    policy: policy({
      input: ORDER,
      rules: [{ ...ALLOW, when: { "args.region": { eq: "none" } } }],
    }),
    calls: withLines(scale),
  }),
  "invalid arguments": (scale) => ({
    policy: policy({ input: ORDER }),
    calls: withLines(scale).map(({ args }) => call({ ...args, max_total: -1 })),
  }),
  "10,000 rules on a tool": (scale) => {
    const rule = (n) => ({ ...ALLOW, id: `r${n}`, when: { "args.supplier": { eq: `s${n}` } } });
    return {
      policy: policy({ input: ORDER, rules: times(10_000 * scale, rule) }),
      calls: orders((index) => ({ supplier: `s${index * 601 * scale}` })),
    };
  },
  "all patterns": (scale) => {
    const rules = times(100 * scale, (n) => ({ id: `r${n}`, tool: `team${n}.*`, effect: "deny" }));
    return {
      policy: policy({ input: ORDER, rules: [...rules, { ...ALLOW, tool: "shop.*" }] }),
      calls: orders(() => ({})),
    };
  },
  "a list of 10,000": (scale) => {
    const when = { "args.supplier": { in: times(10_000 * scale, (n) => `s${n}`) } };
    return {
      policy: policy({ input: ORDER, rules: [{ ...ALLOW, when }] }),
      calls: orders((index) => ({ supplier: `s${index * 701 * scale}` })),
    };
  },
};

/** Each has a `name`, a `policy` and `calls`. Those of the shared workload face every peer. */
export function* inputs(pattern = "") {
  const shared = Object.entries(workload.calls()).map(([name, calls]) => [name, 100, calls]);
  for (const [name, rules, calls] of [...shared, ["small, 10,000 rules", 10_000, small]]) {
    if (name.match(pattern)) yield { name, policy: workload.policy(rules), calls, is_shared: true };
  }
  for (const [shape, make] of Object.entries(SHAPES)) {
    for (const [name, scale] of [
      [shape, 1],
      [`${shape} ×10`, 10],
    ]) {
      // Through JSON, so that objects and strings are laid out as a model's parsed output is.
      if (name.match(pattern)) yield JSON.parse(JSON.stringify({ name, ...make(scale) }));
    }
  }
}

if (import.meta.main) console.log(JSON.stringify([...inputs(process.argv[2])]));
