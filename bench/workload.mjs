// The policy and the calls that the benchmarks share.
//
// So that any peer can express them, rules use only `eq`, `in`, `gt` and `lte` on required
// top-level fields, and a pattern is a prefix followed by `*`.

const CALLS_PER_SIZE = 16;
const TOOLS_PER_SERVICE = 4;
const REGIONS = ["eu", "us", "apac", "latam"];
const WORDS = "steel bolt washer pallet copper valve sensor cable bracket gasket".split(" ");

export const record = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});

const LINE = record({
  sku: { type: "string", maxLength: 32 },
  name: { type: "string" },
  quantity: { type: "integer", minimum: 1 },
  unit_price: { type: "number", minimum: 0 },
  taxable: { type: "boolean" },
});

const ORDER = record(
  {
    supplier: { type: "string", minLength: 1 },
    max_total: { type: "number", minimum: 0 },
    currency: { enum: ["EUR", "USD", "GBP"] },
    region: { type: "string" },
    urgent: { type: "boolean" },
    note: { type: "string" },
    lines: { type: "array", items: LINE },
  },
  ["supplier", "max_total", "currency", "region", "urgent"],
);

const serviceName = (tool) => `service${Math.floor(tool / TOOLS_PER_SERVICE)}`;
const toolName = (tool) => `${serviceName(tool)}.orders.action${tool % TOOLS_PER_SERVICE}`;

/** Five rules a tool. One rule in twenty is a pattern, which covers a service. */
function rulesOf(index) {
  const tool = toolName(index);
  const opensService = index % TOOLS_PER_SERVICE === 0;
  return [
    {
      tool: opensService ? `${serviceName(index)}.*` : tool,
      when: { "args.max_total": { gt: opensService ? 90_000 : 80_000 } },
      effect: "deny",
    },
    {
      tool,
      when: { "args.region": { in: ["latam", "apac"] }, "args.urgent": { eq: true } },
      effect: "deny",
    },
    {
      tool,
      when: {
        "args.max_total": { gt: 1000 },
        "args.currency": { eq: "EUR" },
        "args.region": { in: ["eu", "us"] },
      },
      effect: "require_approval",
    },
    { tool, when: { "args.max_total": { lte: 20_000 } }, effect: "allow" },
    { tool, effect: "require_approval" },
  ].map((rule, position) => ({ id: `rule-${index}-${position}`, ...rule }));
}

export function policy(ruleCount) {
  const indexes = Array.from({ length: ruleCount / 5 }, (_, index) => index);
  return {
    version: 1,
    defaults: { normalize: true },
    tools: Object.fromEntries(indexes.map((index) => [toolName(index), { input: ORDER }])),
    rules: indexes.flatMap(rulesOf),
  };
}

/** Calls of about 140 B, 2 KB, 100 KB of objects and 100 KB of text. They suit every policy. */
export function calls() {
  let state = 20_240_229;
  const below = (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
  const pick = (choices) => choices[below(choices.length)];
  const words = (count) => Array.from({ length: count }, () => pick(WORDS)).join(" ");
  const lines = (count) =>
    Array.from({ length: count }, () => ({
      sku: `SKU-${10_000 + below(90_000)}`,
      name: words(3),
      quantity: 1 + below(500),
      unit_price: below(100_000) / 100,
      taxable: below(2) === 0,
    }));
  const size = (extra) =>
    Array.from({ length: CALLS_PER_SIZE }, () => ({
      tool: toolName(below(20)),
      agent: "purchasing",
      args: {
        supplier: ` Acme ${words(1)} Ltd `,
        max_total: pick([250, 980.5, 4000, 12_500, 45_000, 95_000]),
        currency: pick(["EUR", "USD", "GBP"]),
        region: pick(REGIONS),
        urgent: below(3) === 0,
        note: words(5),
        ...extra(),
      },
    }));
  // Through JSON, so that objects and strings are laid out as a model's parsed output is.
  return JSON.parse(
    JSON.stringify({
      small: size(() => ({})),
      medium: size(() => ({ lines: lines(19) })),
      large: size(() => ({ lines: lines(1020) })),
      text: size(() => ({ note: Array.from({ length: 1230 }, () => words(12)).join(".\n") })),
    }),
  );
}
