// Prints the times of `check` and its peers in Node, as a line of JSON for each input.

import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { preparsePolicySet, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs";
import * as addon from "gatewright";
import * as wasm from "gatewright/wasm";
import { cedarPolicies, toCedar } from "./cedar.mjs";
import { inputs } from "./inputs.mjs";
import { handTuned, libraries, pipeline } from "./peers.mjs";
import { timeInTurns } from "./rounds.mjs";

const sha256 = (text) => hash("sha256", text);

function cedar(policy) {
  assert.equal(
    preparsePolicySet("bench", { staticPolicies: cedarPolicies(policy) }).type,
    "success",
  );
  return pipeline(policy, sha256, (tool, { max_total, currency, region, urgent }) => {
    const { response } = statefulIsAuthorized({
      principal: { type: "Agent", id: "purchasing" },
      action: { type: "Action", id: tool },
      resource: { type: "Tool", id: tool },
      context: { tool, max_total: toCedar(max_total), currency, region, urgent },
      preparsedPolicySetId: "bench",
      entities: [],
    });
    return policy.rules[
      Math.min(...response.diagnostics.reason.map((id) => id.slice("policy".length)))
    ];
  });
}

assert.equal(addon.backendName(), "addon", "the addon is missing; run `scripts/build --release`");
for (const { name, policy, calls, is_shared } of inputs(process.argv[2])) {
  using native = addon.Policy.parse(JSON.stringify(policy));
  using portable = wasm.Policy.parse(JSON.stringify(policy));
  const print = (input, times) => console.log(JSON.stringify({ host: "Node", input, times }));
  const ours = { addon: (call) => native.check(call), wasm: (call) => portable.check(call) };
  const best = libraries(policy, sha256);
  const tuned = is_shared && { "hand-tuned": handTuned(policy, sha256) };
  print(name, timeInTurns({ ...ours, libraries: best, ...tuned }, calls));
  if (name === "small")
    print(name, timeInTurns({ addon: ours.addon, Cedar: cedar(policy) }, calls));
  if (!is_shared || name.includes("rules")) continue;
  const texts = calls.map(({ args, ...call }) => ({ ...call, args_json: JSON.stringify(args) }));
  const parsesFirst = ({ tool, args_json }) => best({ tool, args: JSON.parse(args_json) });
  print(`${name}, as JSON text`, timeInTurns({ addon: ours.addon, libraries: parsesFirst }, texts));
}
