// Runs one probe through the given import, and prints what came of it.

import { readFileSync } from "node:fs";

const { Gatewright, GatewrightError, Policy } = await import(process.argv[2]);
const ALLOW = Policy.parse("rules: [{ tool: afterwards, effect: allow }]");

function expanded(value) {
  if (!value?.$nested) return value;
  const [depth, key] = value.$nested;
  return Array.from({ length: depth }).reduce((inner) => ({ [key]: inner }), 0);
}

const send = (gw, name, request) =>
  name === "run" ? gw.run({ tool: "t", agent: "a" }, () => request.result) : gw[name](request);

async function answer(gw, policy, requests) {
  try {
    await gw.setPolicy(Policy.parse(policy));
    let last = "loaded";
    for (const [name, request] of requests) last = await send(gw, name, request);
    return JSON.stringify(last);
  } catch (error) {
    if (!(error instanceof GatewrightError)) throw error;
    return `${error.code}: ${error.message}`;
  }
}

const [policy, requests] = JSON.parse(readFileSync(process.argv[3], "utf8"));
for (const [, request] of requests) {
  for (const field in request) request[field] = expanded(request[field]);
}
const gw = await Gatewright.open({ policy: ALLOW, store: "memory" });
const start = performance.now();
const words = await answer(gw, policy, requests);
const milliseconds = performance.now() - start;
await gw.setPolicy(ALLOW);
const { status } = await gw.submit({ tool: "afterwards", agent: "a" });
console.log(JSON.stringify([milliseconds, words, status]));
