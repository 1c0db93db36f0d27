import { Engine } from "./engine.js";
import { GatewrightError, misuse } from "./errors.js";
import { execute } from "./execute.js";
import { expectFields, expectFunction, expectObject } from "./expect.js";
import type { GateState } from "./generated.js";
import { type Guarded, type GuardOptions, guard, type StandardSchema } from "./guard.js";
import { toRequest } from "./message.js";
import { isLocation, type OpenOptions, openEngine } from "./open.js";
import { openUp, Policy } from "./policy.js";
import type { AnswerOf, Call, Location, Outcome, RequestOf, Tool, WaitOptions } from "./types.js";
import {
  type Change,
  type ChangesRequest,
  followAudit,
  type WaitRequest,
  waitFor,
} from "./waiting.js";

/** A policy with its state: calls, gates and their audit. Methods mirror the operations. */
export class Gatewright {
  readonly #engine: Engine;

  private constructor(engine: Engine) {
    if (!(engine instanceof Engine)) throw misuse("use `await Gatewright.open(options)`");
    this.#engine = engine;
  }

  /** Opens a store, under a policy or from a snapshot. A path stands for `{ policy: path }`. */
  static async open(options: OpenOptions | Location = {}): Promise<Gatewright> {
    return new Gatewright(await openEngine(isLocation(options) ? { policy: options } : options));
  }

  /** Refuses further operations. A tool that is running still has its outcome recorded. */
  close(): void {
    this.#engine.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  // Tool calls

  /** Submits a call and, if it may run now, runs it with the canonical arguments. */
  run<Args, Result>(call: Call<Args> | Call, tool: Tool<Args, Result>): Promise<Outcome<Result>> {
    return this.#engine.task(async () => {
      expectFunction(tool, "the tool");
      return execute(this.#engine, await this.#sendCall("start", call), tool);
    });
  }

  /** Runs an approved call, unless someone else has. Any other call only reports its status. */
  resume<Args, Result>(
    execution: string | RequestOf<"claim">,
    tool: Tool<Args, Result>,
  ): Promise<Outcome<Result>> {
    return this.#engine.task(async () => {
      expectFunction(tool, "the tool");
      const claim = await this.#engine.send("claim", toRequest("execution_id", execution));
      return execute(this.#engine, claim, tool);
    });
  }

  /** Registers a tool's schema, and gives a function that calls the tool through `run`. */
  guard<Args, Parsed, Result>(
    options: GuardOptions<StandardSchema<Args, Parsed>> & { input: object },
    tool: Tool<Parsed, Result>,
  ): Guarded<Args, Result>;
  guard<Args, Result>(
    options: string | GuardOptions,
    tool: Tool<Args, Result>,
  ): Guarded<Args, Result>;
  guard(options: string | GuardOptions, tool: Tool<unknown, unknown>): Guarded<unknown, unknown> {
    return guard(this, toRequest<GuardOptions>("tool", options), tool);
  }

  /** Checks and records a call, and runs nothing. */
  submit(call: Call): Promise<Outcome> {
    return this.#engine.task(() => this.#sendCall("submit", call)) as Promise<Outcome>;
  }

  #sendCall<Name extends "submit" | "start">(op: Name, call: Call): Promise<AnswerOf<Name>> {
    expectObject(call, "a call");
    const { args, args_json } = call;
    // Undefined fields are not sent, and a copy is quicker than leaving them out.
    const request = { ...call, args: undefined, args_json: undefined };
    return this.#engine.send(op, request as RequestOf<Name>, { args, args_json });
  }

  /** Takes the one right to run an approved call. `token` is null unless this caller won it. */
  claim(execution: string | RequestOf<"claim">): Promise<AnswerOf<"claim">> {
    return this.#engine.ask("claim", toRequest("execution_id", execution));
  }

  /** Extends a claim's lease. Send it every `renew_after_ms` while the tool runs. */
  renew(request: RequestOf<"renew">): Promise<Outcome> {
    return this.#engine.ask("renew", request) as Promise<Outcome>;
  }

  /** Reports a claimed call's result, or its error. */
  complete(request: RequestOf<"complete">): Promise<Outcome> {
    return this.#report("complete", request);
  }

  /** Records what a person found out about an `unknown` call. */
  reconcile(request: RequestOf<"reconcile">): Promise<Outcome> {
    return this.#report("reconcile", request);
  }

  #report<Name extends "complete" | "reconcile">(
    op: Name,
    report: RequestOf<Name>,
  ): Promise<Outcome> {
    return this.#engine.task(() => {
      expectObject(report, "the request");
      const { result, ...request } = report;
      return this.#engine.send(op, request as RequestOf<Name>, { result }) as Promise<Outcome>;
    });
  }

  /** Signs a grant for a claimed call. */
  grant(request: RequestOf<"grant">): Promise<string> {
    return this.#engine.ask("grant", request);
  }

  /** The public key that verifies grants, as a JWK. */
  grantKey(): Promise<AnswerOf<"grant_key">> {
    return this.#engine.ask("grant_key", {});
  }

  status(execution: string | RequestOf<"status">): Promise<Outcome> {
    return this.#engine.ask("status", toRequest("execution_id", execution)) as Promise<Outcome>;
  }

  /** Waits while a call is pending or running, and gives its outcome then. */
  async wait(
    execution: string | WaitRequest<"execution_id">,
    timeout?: number | WaitOptions,
  ): Promise<Outcome> {
    const { outcome } = await waitFor(this.#engine, "execution_id", execution, timeout);
    if (outcome) return outcome as Outcome;
    const message = "this is the id of a gate with no tool call; use waitForGate";
    throw new GatewrightError({ code: "unknown_execution_id", message });
  }

  executions(query: RequestOf<"executions"> = {}): Promise<AnswerOf<"executions">> {
    return this.#engine.ask("executions", query);
  }

  /** Ends a call that is waiting or approved. */
  cancel(execution: string | RequestOf<"cancel">): Promise<Outcome> {
    return this.#engine.ask("cancel", toRequest("execution_id", execution)) as Promise<Outcome>;
  }

  /** What is left of the overall budgets, and of those of this agent and this person. */
  budgets(query: RequestOf<"budgets"> = {}): Promise<AnswerOf<"budgets">> {
    return this.#engine.ask("budgets", query);
  }

  // Gates

  /** The open gates, oldest first. */
  pending(query: RequestOf<"pending"> = {}): Promise<AnswerOf<"pending">> {
    return this.#engine.ask("pending", query);
  }

  gate(gate: string | RequestOf<"gate">): Promise<GateState> {
    return this.#engine.ask("gate", toRequest("pending_id", gate));
  }

  /** Records a person's answer. The host must have authenticated `approver_id`. */
  decide(request: RequestOf<"decide">): Promise<AnswerOf<"decide">> {
    return this.#engine.ask("decide", request);
  }

  cancelGate(gate: string | RequestOf<"cancel_gate">): Promise<GateState> {
    return this.#engine.ask("cancel_gate", toRequest("pending_id", gate));
  }

  /** The approvals that also stand for later calls. */
  remembered(query: RequestOf<"remembered"> = {}): Promise<AnswerOf<"remembered">> {
    return this.#engine.ask("remembered", query);
  }

  /** Ends the approval remembered from a gate, and the unclaimed calls that rest on it. */
  revoke(gate: string | RequestOf<"revoke">): Promise<AnswerOf<"revoke">> {
    return this.#engine.ask("revoke", toRequest("pending_id", gate));
  }

  /** Waits while a gate is open, and gives its state then. */
  async waitForGate(
    gate: string | WaitRequest<"pending_id">,
    timeout?: number | WaitOptions,
  ): Promise<GateState> {
    const progress = await waitFor(this.#engine, "pending_id", gate, timeout);
    if (progress.gate) return progress.gate;
    const message = "this is the id of a tool call with no gate; use wait";
    throw new GatewrightError({ code: "unknown_pending_id", message });
  }

  /** Decides an action by its risk tier. */
  evaluate(request: RequestOf<"evaluate">): Promise<AnswerOf<"evaluate">> {
    return this.#engine.ask("evaluate", request);
  }

  /** Records a memory conflict, or clears it with `active: false`. */
  async setConflict(request: RequestOf<"set_conflict">): Promise<void> {
    await this.#engine.ask("set_conflict", request);
  }

  conflicts(): Promise<AnswerOf<"conflicts">> {
    return this.#engine.ask("conflicts", {});
  }

  /** A workflow step's gate, opened if it is new. Null for a step that does not stop. */
  openGate(request: RequestOf<"open_gate">): Promise<AnswerOf<"open_gate">> {
    return this.#engine.ask("open_gate", request);
  }

  /** Settles everything that is due, sends reminders, and says when to sweep next. */
  sweep(request: RequestOf<"sweep"> = {}): Promise<AnswerOf<"sweep">> {
    return this.#engine.ask("sweep", request);
  }

  // The audit

  audit(query: RequestOf<"audit"> = {}): Promise<AnswerOf<"audit">> {
    return this.#engine.ask("audit", query);
  }

  /** Each audit entry after this one, or from now on, as it is written. It ends on `close`. */
  changes(after?: string | ChangesRequest): AsyncGenerator<Change, void> {
    return followAudit(this.#engine, toRequest<ChangesRequest>("after_audit_id", after));
  }

  /** Checks the audit's hash chain, against a checkpoint if one is given. */
  verify(request: RequestOf<"verify"> = {}): Promise<AnswerOf<"verify">> {
    return this.#engine.ask("verify", request);
  }

  /** The end of the chain. Keep it outside the store. */
  checkpoint(): Promise<AnswerOf<"checkpoint">> {
    return this.#engine.ask("checkpoint", {});
  }

  /** Removes the entries from before a time, and says how many there were. */
  pruneAudit(before: number | RequestOf<"prune_audit">): Promise<number> {
    return this.#engine.ask("prune_audit", toRequest("before_ms", before));
  }

  // The policy and the state

  /** The declared and registered tools that some rule could let an agent run. */
  tools(agent?: string | RequestOf<"tools">): Promise<AnswerOf<"tools">> {
    return this.#engine.ask("tools", toRequest("agent", agent));
  }

  registerTool(request: RequestOf<"register_tool">): Promise<AnswerOf<"register_tool">> {
    return this.#engine.ask("register_tool", request);
  }

  /** The policy that the store holds now. */
  async policy(): Promise<Policy> {
    const { text, format, tools } = await this.#engine.ask("policy", {});
    return Policy.parse(text, { format, tools });
  }

  /** Installs a policy. The waiting and approved calls that it affects are cancelled. */
  async setPolicy(
    policy: Policy | Location,
    options: Pick<RequestOf<"set_policy">, "by"> = {},
  ): Promise<AnswerOf<"set_policy">> {
    expectFields(options, "the options of setPolicy", ["by"]);
    const loaded = isLocation(policy) ? Policy.load(policy) : undefined;
    const { text, format, tools } = openUp(loaded ?? policy).describe();
    loaded?.close();
    return this.#engine.ask("set_policy", { ...options, text, format, tools });
  }

  /** States that the policy is current, for its `freshness` limits. */
  async confirmPolicy(): Promise<void> {
    await this.#engine.ask("confirm_policy", {});
  }

  /** Switches a tool, an agent, a person or, if none is named, everything. */
  setEnabled(request: boolean | RequestOf<"set_enabled">): Promise<AnswerOf<"set_enabled">> {
    return this.#engine.ask("set_enabled", toRequest("enabled", request));
  }

  /** The policy and all state as text, which `open` restores in any language. */
  gatingStateSnapshot(): Promise<string> {
    return this.#engine.ask("gating_state_snapshot", {});
  }
}
