/** Governs the tools of a Claude Agent SDK agent. */

import type {
  HookCallbackMatcher,
  HookEvent,
  HookJSONOutput,
  PostToolBatchHookInput,
  PostToolUseFailureHookInput,
  PostToolUseHookInput,
  PreToolUseHookInput,
  PreToolUseHookSpecificOutput,
} from "@anthropic-ai/claude-agent-sdk";
import type { Gatewright, Outcome, RequestOf } from "gatewright";
import { Governor } from "./governor.js";
import { BEHIND_ANOTHER, NOT_CHECKED, RAN_BEFORE, SEND_ONCE_APPROVED } from "./phrases.js";
import { Recent } from "./recent.js";
import type { AdapterOptions } from "./requests.js";
import { isRecord, jsonOf } from "./results.js";
import { editNotice, words } from "./words.js";

export { resumeDeferred } from "./claude-agent-resume.js";

export type Options = AdapterOptions<PreToolUseHookInput>;

type Decision = Omit<PreToolUseHookSpecificOutput, "hookEventName">;
type Report = Pick<RequestOf<"complete">, "result" | "error">;

/**
 * The `hooks` option that checks every tool call. One that waits for a person is deferred until
 * the session is resumed. The conversation is the `session_id` unless one is given.
 */
export function governingHooks(
  gw: Gatewright,
  options: Options,
): Partial<Record<HookEvent, HookCallbackMatcher[]>> {
  const hooks = new Hooks(gw, new Governor(gw, options));
  // By default, the SDK goes ahead when a hook fails or takes too long.
  const matching = <Input>(
    hook: (input: Input) => Promise<HookJSONOutput>,
  ): HookCallbackMatcher[] => [
    { hooks: [(input) => hook.call(hooks, input as Input)], onFailure: "block" },
  ];
  return {
    PreToolUse: matching(hooks.before),
    PostToolUse: matching(hooks.afterSuccess),
    PostToolUseFailure: matching(hooks.afterFailure),
    PostToolBatch: matching(hooks.afterBatch),
  };
}

class Hooks {
  readonly #gw: Gatewright;
  readonly #governor: Governor<PreToolUseHookInput>;
  /** Leases are not renewed: if the agent's process dies, no hook says so. */
  readonly #claims = new Recent<string, { execution_id: string; token: string }>();
  /** For each session that has deferred a call, the prompt that led to it. */
  readonly #deferred = new Recent<string, string | undefined>();
  /** Each session's calls are decided one at a time. */
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(gw: Gatewright, governor: Governor<PreToolUseHookInput>) {
    this.#gw = gw;
    this.#governor = governor;
  }

  async before(hook: PreToolUseHookInput): Promise<HookJSONOutput> {
    const turn = Promise.resolve(this.#turns.get(hook.session_id))
      .then(() => this.#decide(hook))
      .catch((error) => {
        process.emitWarning(`a call could not be checked: ${error}`, "GatewrightWarning");
        return denial(NOT_CHECKED);
      });
    this.#turns.set(hook.session_id, turn);
    const decision = await turn;
    if (this.#turns.get(hook.session_id) === turn) this.#turns.delete(hook.session_id);
    return { hookSpecificOutput: { hookEventName: "PreToolUse", ...decision } };
  }

  async #decide(hook: PreToolUseHookInput): Promise<Decision> {
    const { session_id, prompt_id, tool_use_id } = hook;
    // The SDK resumes one deferred call of a turn, and none of a subagent's. It drops the rest.
    const canDefer = hook.agent_id === undefined;
    if (canDefer && prompt_id !== undefined && this.#deferred.get(session_id) === prompt_id) {
      return denial(BEHIND_ANOTHER);
    }
    const call = this.#governor.call(hook, {
      tool: hook.tool_name,
      args: hook.tool_input,
      conversation: session_id,
      callId: canDefer ? tool_use_id : undefined,
    });
    let outcome = await this.#gw.submit(call);
    if (canDefer) this.#deferred.delete(session_id);
    if (outcome.status === "approved") {
      const { token, args, ...claim } = await this.#gw.claim(outcome.execution_id);
      if (token !== null) {
        this.#claims.set(`${session_id} ${tool_use_id}`, {
          execution_id: claim.execution_id,
          token,
        });
        // A policy that only observes has allowed nothing, so the agent's own rules still decide.
        if (claim.observed !== null) return {};
        return { permissionDecision: "allow", updatedInput: args as Record<string, unknown> };
      }
      outcome = claim as Outcome;
    }
    outcome = await this.#governor.settled(outcome);
    if (outcome.status === "succeeded") return denial(`${RAN_BEFORE}\n${words(outcome)}`);
    if (outcome.status !== "pending_approval") return denial(words(outcome));
    if (!canDefer) return denial(`${words(outcome)} ${SEND_ONCE_APPROVED}`);
    this.#deferred.set(session_id, prompt_id);
    return { permissionDecision: "defer" };
  }

  async afterSuccess(hook: PostToolUseHookInput): Promise<HookJSONOutput> {
    const response = hook.tool_response;
    // An MCP tool's one text holds the fields that `output` names.
    const isOneText =
      Array.isArray(response) && response.length === 1 && response[0]?.type === "text";
    const result = jsonOf(isOneText ? response[0].text : response);
    const outcome = await this.#complete(hook.session_id, hook.tool_use_id, { result });
    if (outcome === undefined) return {};
    const hookEventName = "PostToolUse";
    if (isMcp(hook) && !outcome.is_whole) {
      const updatedToolOutput = [{ type: "text", text: words(outcome) }];
      return { hookSpecificOutput: { hookEventName, updatedToolOutput } };
    }
    // A result that could not be stored could not be cut either, so none of it goes on.
    const updatedToolOutput = outcome.is_whole ? undefined : blanked(response, outcome.result);
    const additionalContext = outcome.code === null ? editNotice(outcome) : words(outcome);
    return { hookSpecificOutput: { hookEventName, updatedToolOutput, additionalContext } };
  }

  async afterFailure(hook: PostToolUseFailureHookInput): Promise<HookJSONOutput> {
    // A built-in tool knows that it failed. An MCP tool's error may be a timeout on the way.
    const error = {
      message: hook.error,
      code: hook.is_interrupt || isMcp(hook) ? null : "tool_failed",
    };
    const outcome = await this.#complete(hook.session_id, hook.tool_use_id, { error });
    if (outcome === undefined) return {};
    const additionalContext = outcome.status === "unknown" ? words(outcome) : editNotice(outcome);
    return { hookSpecificOutput: { hookEventName: "PostToolUseFailure", additionalContext } };
  }

  /** A call that no other hook has reported was stopped by the SDK's own rules. */
  async afterBatch({ session_id, tool_calls }: PostToolBatchHookInput): Promise<HookJSONOutput> {
    const error = {
      code: "not_permitted",
      message: "the agent's own permissions stopped the call",
    };
    for (const call of tool_calls) await this.#complete(session_id, call.tool_use_id, { error });
    return {};
  }

  async #complete(session: string, callId: string, report: Report): Promise<Outcome | undefined> {
    const claim = this.#claims.take(`${session} ${callId}`);
    return claim && this.#gw.complete({ ...claim, ...report });
  }
}

function isMcp({ tool_name }: { tool_name: string }): boolean {
  return tool_name.startsWith("mcp__");
}

/**
 * `whole` with every field emptied that `kept` lacks. The SDK ignores a built-in tool's new output
 * unless it has the shape, and `type`, of the old.
 */
function blanked(whole: unknown, kept: unknown): unknown {
  if (isRecord(whole)) {
    const blank = ([key, it]: [string, unknown]) => [
      key,
      key === "type" ? it : blanked(it, Object(kept)[key]),
    ];
    return Object.fromEntries(Object.entries(whole).map(blank));
  }
  if (Array.isArray(whole)) {
    return Array.isArray(kept) ? kept.map((item, index) => blanked(whole[index], item)) : [];
  }
  const empty: Record<string, unknown> = { string: "", number: 0, boolean: false };
  return kept ?? empty[typeof whole] ?? null;
}

function denial(permissionDecisionReason: string): Decision {
  return { permissionDecision: "deny", permissionDecisionReason };
}
