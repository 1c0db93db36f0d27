// Times `policy.check` beside the best pipeline that can be put together from libraries: ajv,
// safe-stable-stringify, node:crypto and CASL. Both normalize, validate, write canonical JSON, hash
// and decide. Run it with `npm run bench`. It fails if the addon is less than twice as fast on
// small, medium or large arguments.

import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { cpus } from "node:os";
import { createMongoAbility } from "@casl/ability";
import Ajv from "ajv/dist/2020.js";
import * as addon from "gatewright";
import * as wasm from "gatewright/wasm";
import stringify from "safe-stable-stringify";
import * as workload from "./workload.mjs";

const ROUNDS = 101;
const ROUND_MS = 4;
const WARM_UP_MS = 300;
const LEAST_RATIO = 2;

function normalized(value) {
  if (typeof value === "string") return value.normalize("NFC").trim();
  if (Array.isArray(value)) return value.map(normalized);
  if (typeof value !== "object" || value === null) return value;
  const copy = {};
  for (const key in value) copy[key.normalize("NFC")] = normalized(value[key]);
  return copy;
}

/** CASL indexes rules by subject, and has no patterns, so each is expanded ahead of time. */
function toCaslRule({ id, tool, when, effect }, toolNames) {
  const conditions = Object.entries(when ?? {}).map(([path, tests]) => [
    path.replace("args.", ""),
    Object.fromEntries(Object.entries(tests).map(([test, operand]) => [`$${test}`, operand])),
  ]);
  return {
    action: "call",
    subject: tool.endsWith("*")
      ? toolNames.filter((name) => name.startsWith(tool.slice(0, -1)))
      : tool,
    conditions: when && Object.fromEntries(conditions),
    id,
    effect,
  };
}

function libraries(policy) {
  const ajv = new Ajv();
  const tools = Object.entries(policy.tools);
  const validators = new Map(tools.map(([name, { input }]) => [name, ajv.compile(input)]));
  const names = [...validators.keys()];
  let currentTool;
  // In CASL, the last rule that matches decides.
  const ability = createMongoAbility(
    policy.rules.map((rule) => toCaslRule(rule, names)).reverse(),
    {
      detectSubjectType: () => currentTool,
    },
  );
  return ({ tool, args: sent }) => {
    const args = normalized(sent);
    if (!validators.get(tool)?.(args)) return { effect: "deny", rule: null, fingerprint: null };
    const fingerprint = hash("sha256", stringify(args));
    currentTool = tool;
    const rule = ability.relevantRuleFor("call", args)?.origin;
    return { effect: rule?.effect ?? "deny", rule: rule?.id ?? null, fingerprint };
  };
}

function gatewright(sdk, policy) {
  const parsed = sdk.Policy.parse(JSON.stringify(policy));
  return (call) => parsed.check(call);
}

/** Microseconds a call, over whole passes through `calls` that take about `ms` in all. */
function time(check, calls, ms) {
  const passesPerLook = calls[0].args.lines || calls[0].args.note.length > 1000 ? 1 : 16;
  let count = 0;
  let read = 0;
  const start = performance.now();
  do {
    for (let pass = 0; pass < passesPerLook; pass++) {
      for (const call of calls) {
        const { effect, fingerprint } = check(call);
        read += effect.length + fingerprint.charCodeAt(63);
      }
    }
    count += passesPerLook * calls.length;
  } while (performance.now() - start < ms);
  assert(read > 0);
  return ((performance.now() - start) * 1000) / count;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function measure(pipelines, calls) {
  for (const call of calls) {
    const [expected, ...others] = Object.values(pipelines).map((check) => {
      const { effect, rule, fingerprint } = check(call);
      return { effect, rule, fingerprint };
    });
    for (const answer of others) assert.deepEqual(answer, expected);
  }
  const round = (ms) =>
    Object.fromEntries(
      Object.entries(pipelines).map(([name, check]) => [name, time(check, calls, ms)]),
    );
  round(WARM_UP_MS);
  const rounds = Array.from({ length: ROUNDS }, () => round(ROUND_MS));
  const figure = (of) => Number(median(rounds.map(of)).toPrecision(3));
  return {
    "libraries µs": figure((times) => times.libraries),
    "addon µs": figure((times) => times.addon),
    "wasm µs": figure((times) => times.wasm),
    "addon ×": figure((times) => times.libraries / times.addon),
    "wasm ×": figure((times) => times.libraries / times.wasm),
  };
}

function pipelinesFor(ruleCount) {
  const policy = workload.policy(ruleCount);
  return {
    libraries: libraries(policy),
    addon: gatewright(addon, policy),
    wasm: gatewright(wasm, policy),
  };
}

assert.equal(addon.backendName(), "addon", "the addon is missing; run `npm run build`");
const calls = workload.calls();
const pipelines = pipelinesFor(100);
const table = {};
for (const size in calls) table[size] = measure(pipelines, calls[size]);
table["small, 10,000 rules"] = measure(pipelinesFor(10_000), calls.small);

console.log(`Node ${process.version}, ${cpus()[0].model}; medians of ${ROUNDS} interleaved rounds`);
console.table(table);
for (const size of ["small", "medium", "large"]) {
  if (table[size]["addon ×"] >= LEAST_RATIO) continue;
  console.error(`The addon is under the goal of ${LEAST_RATIO}× on ${size} arguments.`);
  process.exitCode = 1;
}
