/** Takes a framework's tool calls through the store. */

import { type Call, type Gatewright, type Outcome, ToolError } from "gatewright";
import { Recent } from "./recent.js";
import {
  type AdapterOptions,
  checkOptions,
  type FrameworkCall,
  misuse,
  toRequest,
} from "./requests.js";
import { type Answer, type Ran, toAnswer } from "./results.js";

/** Runs the framework's tool with the checked arguments. */
export type Perform<Output> = (args: unknown) => Promise<Ran<Output>>;

const WAIT_FOR_WINNER_MS = 30_000;

/** By store, since an application may govern its tools anew for each request. */
const SCHEMAS = new WeakMap<Gatewright, Map<string, string>>();

export class Governor<Source> {
  readonly #gw: Gatewright;
  readonly #options: AdapterOptions<Source>;
  readonly #schemas: Map<string, string>;
  /** The store never replays a denial, so asking twice would have it audited and counted twice. */
  readonly #denials = new Recent<string, Outcome>();

  constructor(gw: Gatewright, options: AdapterOptions<Source>, ...required: "conversation"[]) {
    if (typeof gw?.submit !== "function") throw misuse("expected `await Gatewright.open(…)` first");
    checkOptions(options, ["agent", ...required]);
    this.#gw = gw;
    this.#options = options;
    this.#schemas = SCHEMAS.get(gw) ?? new Map();
    SCHEMAS.set(gw, this.#schemas);
  }

  call(source: Source, call: FrameworkCall): Call {
    return toRequest(this.#options, source, call);
  }

  /** A description is left out, since rewording it would cancel the waiting calls. */
  async register(name: string, schema: unknown): Promise<void> {
    const text = JSON.stringify(schema);
    if (this.#schemas.get(name) === text) return;
    await this.#gw.registerTool({ name, input: JSON.parse(text) });
    this.#schemas.set(name, text);
  }

  /** Serves a framework's approval callback. It grants nothing: only `run` does. */
  async submit(call: Call): Promise<Outcome> {
    this.#forgetDenial(call);
    const outcome = await this.#gw.submit(call);
    if (outcome.status === "denied") this.#denials.set(identify(call), outcome);
    return outcome;
  }

  /** Runs a call at most once, if the store says so, whatever the framework believes. */
  async run<Output>(call: Call, perform: Perform<Output>): Promise<Answer<Output>> {
    const outcome = this.#forgetDenial(call);
    return outcome ? { outcome } : this.#carryOut((tool) => this.#gw.run(call, tool), perform);
  }

  resume<Output>(execution_id: string, perform: Perform<Output>): Promise<Answer<Output>> {
    return this.#carryOut((tool) => this.#gw.resume(execution_id, tool), perform);
  }

  /** If another worker has claimed the call, that one's result is awaited. */
  async settled(outcome: Outcome): Promise<Outcome> {
    if (outcome.status !== "running") return outcome;
    return this.#gw.wait(outcome.execution_id, WAIT_FOR_WINNER_MS);
  }

  #forgetDenial(call: Call): Outcome | undefined {
    return this.#denials.size > 0 ? this.#denials.take(identify(call)) : undefined;
  }

  async #carryOut<Output>(
    claim: (tool: (args: unknown) => unknown) => Promise<Outcome>,
    perform: Perform<Output>,
  ): Promise<Answer<Output>> {
    let ran: Ran<Output> | undefined;
    const outcome = await claim(async (args) => {
      ran = await perform(args).catch((error) => {
        if (error instanceof ToolError) throw error;
        return { error, own: () => raise(error) };
      });
      return "error" in ran ? raise(ran.error) : ran.value;
    });
    return toAnswer(await this.settled(outcome), ran);
  }
}

function identify({ tool, args, agent, on_behalf_of, origin, tool_call }: Call): string {
  return JSON.stringify([tool, args, agent, on_behalf_of, origin, tool_call]);
}

function raise(error: unknown): never {
  throw error;
}
