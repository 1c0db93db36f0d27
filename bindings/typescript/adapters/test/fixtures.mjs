import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { openShop, openStore } from "./shops/shop.mjs";

export function scratchFolder(parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, "gatewright-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A shop with its own connection to the SQLite store in `folder`. */
export async function shopFor(name, folder = scratchFolder()) {
  const gw = await openStore(folder);
  onTestFinished(() => gw.close());
  return openShop(name, gw, folder);
}

export function refund(amount, order = "A", id = "call_0") {
  return { id, tool: "refund", args: { order, amount } };
}

/** Answers every open gate, of which there must be some. */
export async function decide({ gw }, decision = "approve", more = {}) {
  const gates = await gw.pending();
  expect(gates).not.toEqual([]);
  for (const { pending_id } of gates) {
    await gw.decide({ pending_id, approver_id: "ana", decision, ...more });
  }
}

export async function statuses({ gw }) {
  return (await gw.executions()).map(({ status }) => status).sort();
}

/** Matches the error for a mistake of the caller's. */
export const misuse = (words) =>
  expect.objectContaining({ code: "invalid_request", message: expect.stringContaining(words) });
