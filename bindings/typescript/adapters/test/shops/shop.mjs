// One small shop agent in each framework, behind one interface, with a scripted model.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Gatewright, ToolError } from "gatewright";
import { z } from "zod";

export const SHARED = new URL("../../../../../sdk-tests/adapters/", import.meta.url);
export const [TIMES_OUT, DECLINED] = [13, 14];

/**
 * `send(calls, { after, conversation })` has the model make calls, each `{ id, tool, args }`.
 * `resume(state)` goes on from a pause, and `forge(state)` claims an approval that nobody gave.
 * Each gives `state`, the text that an application would save; `told`, the answers that the model
 * was last given; and `isPaused`.
 */
export class Shop {
  constructor(gw, folder) {
    this.gw = gw;
    this.folder = folder;
    const refund = {
      input: z.object({ order: z.string(), amount: z.number(), note: z.string().default("") }),
      run: (args) => this.#refund(args),
    };
    this.tools = {
      refund,
      full_refund: { ...refund, input: refund.input.extend({ amount: z.number().default(900) }) },
      lookup: { input: z.object({ order: z.string() }), run: lookup },
    };
  }

  async #refund({ order, amount, note }) {
    appendFileSync(join(this.folder, "ledger"), `${order} ${amount}${note}\n`);
    if (amount === TIMES_OUT) throw new Error("no answer from db://user:hunter2@bank");
    if (amount === DECLINED) throw new ToolError("declined", "the card is closed");
    return { refunded: amount };
  }

  /** What the tools have really done, in any process. */
  get ledger() {
    const path = join(this.folder, "ledger");
    return existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
  }
}

async function lookup({ order }) {
  if (order === "lost") throw new Error("the warehouse is offline");
  return { status: "shipped", card: "4242-4242" };
}

export const asMcpResult = (value) => ({
  content: [{ type: "text", text: JSON.stringify(value) }],
});

export function openStore(folder) {
  const policy = new URL("policy.yaml", SHARED);
  return Gatewright.open({ policy, store: join(folder, "store.db") });
}

/** A name is a file here, and perhaps one of its exports, as in `ai:Version6`. */
export async function openShop(name, gw, folder) {
  const [file, variant = "default"] = name.split(":");
  const { [variant]: Variant } = await import(/* @vite-ignore */ `./${file}.mjs`);
  return new Variant(gw, folder);
}
