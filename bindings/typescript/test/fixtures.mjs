import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";

// Loaded by Node itself, through the exports map, as a user's program would load them.
const require = createRequire(import.meta.url);
export const addon = require("gatewright");
export const wasm = require("gatewright/wasm");
export const backends = [
  ["addon", addon],
  ["wasm", wasm],
];

export const root = join(import.meta.dirname, "../../..");

export const POLICY = `
tools:
  stock.list: { kind: read }
  refund: { lease_seconds: 3 }
rules:
  - { id: no-deleting, tool: delete, effect: deny, reason: "لا يجوز الحذف" }
  - { id: big-refunds, tool: refund, when: { args.amount: { gt: 100 } }, effect: require_approval }
  - { id: the-rest, tool: "*", effect: allow }
`;

export const refund = (amount) => ({ tool: "refund", args: { amount }, agent: "support" });

export async function open(sdk, options) {
  const policy = sdk.Policy.parse(POLICY);
  const gw = await sdk.Gatewright.open({ policy, store: "memory", ...options });
  onTestFinished(() => gw.close());
  return gw;
}

export const approve = (gw, { pending_id }) =>
  gw.decide({ pending_id, approver_id: "ana", decision: "approve" });

/** Matches a `GatewrightError`. */
export const refusal = (code, words = "") =>
  expect.objectContaining({ name: "GatewrightError", code, message: expect.stringMatching(words) });

export function scratchFolder(parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, "gatewright-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function output(program, args, cwd = root) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, maxBuffer: 1 << 26 });
  return stdout.trim();
}

export const node = (args, cwd) => output(process.execPath, args, cwd);
