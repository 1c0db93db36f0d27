"""Governs the tools of a Claude Agent SDK agent."""

import asyncio
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from claude_agent_sdk import HookMatcher
from typing_extensions import Unpack

from gatewright._adapters import (
    AdapterOptions,
    AnyGatewright,
    Governor,
    Recent,
    edit_notice,
    json_of,
    words,
)
from gatewright._adapters.phrases import BEHIND_ANOTHER, NOT_CHECKED, RAN_BEFORE, SEND_ONCE_APPROVED
from gatewright._errors import logger
from gatewright.types import Claimed, Outcome, _Engine

__all__ = ["governing_hooks"]

Hook = dict[str, Any]


def governing_hooks(
    gw: AnyGatewright, **options: Unpack[AdapterOptions]
) -> dict[Any, list[HookMatcher]]:
    """The `hooks` option that checks every tool call. One that waits for a person is deferred.

    Resume the session with no prompt. An option that is a function gets the hook's input, and the
    conversation is the `session_id` unless one is given.
    """
    hooks = _Hooks(Governor(gw, options))

    def matching(method: Any) -> list[HookMatcher]:
        # By default, the SDK goes ahead when a hook fails or takes too long.
        return [HookMatcher(hooks=[lambda hook, *_: method(hook)], on_failure="block")]

    return {
        "PreToolUse": matching(hooks.before),
        "PostToolUse": matching(hooks.after_success),
        "PostToolUseFailure": matching(hooks.after_failure),
        "PostToolBatch": matching(hooks.after_batch),
    }


@dataclass
class _Hooks:
    governor: Governor
    claims: Recent[tuple[str, str], Claimed] = field(default_factory=Recent)
    deferred: Recent[str, tuple[str | None, str]] = field(default_factory=Recent)
    """For each session that has deferred a call, the ids of the prompt and of the call."""
    turns: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def before(self, hook: Hook) -> Hook:
        async with self.turns.setdefault(hook["session_id"], asyncio.Lock()):
            try:
                return _output(hook, **await self._decide(hook))
            except Exception:
                logger().exception("a call of %s could not be checked", hook["tool_name"])
                return _output(hook, **_denial(NOT_CHECKED))

    async def _decide(self, hook: Hook) -> Hook:
        session, prompt, call_id = hook["session_id"], hook.get("prompt_id"), hook["tool_use_id"]
        # The SDK resumes one deferred call of a turn, and none of a subagent's. It drops the rest.
        can_defer = "agent_id" not in hook
        last_prompt, last_call_id = self.deferred.get(session, (None, None))
        if can_defer and prompt is not None and prompt == last_prompt and call_id != last_call_id:
            return _denial(BEHIND_ANOTHER)
        call = self.governor.call(
            hook,
            hook["tool_name"],
            ("args", hook["tool_input"]),
            conversation=session,
            call_id=call_id if can_defer else None,
        )
        claim = await self.governor.start(call)
        if can_defer:
            self.deferred.pop(session, None)
        if claim.token is not None:
            self.claims[session, call_id] = claim
            # An observing policy has allowed nothing, so the agent's own rules still decide.
            if claim.observed is not None:
                return {}
            return {"permissionDecision": "allow", "updatedInput": claim.args}
        outcome = await self.governor.outcome_of(claim)
        if outcome.status == "succeeded":
            return _denial(f"{RAN_BEFORE}\n{words(outcome)}")
        if outcome.status != "pending_approval":
            return _denial(words(outcome))
        if not can_defer:
            return _denial(f"{words(outcome)} {SEND_ONCE_APPROVED}")
        self.deferred[session] = (prompt, call_id)
        return {"permissionDecision": "defer"}

    async def after_success(self, hook: Hook) -> Hook:
        response = json_of(hook["tool_response"])
        match response:
            # An MCP tool's one text holds the fields that `output` names.
            case [{"type": "text", "text": text}]:
                value = text
            case _:
                value = response
        outcome = await self._complete(hook, hook["tool_use_id"], result=value)
        if outcome is None:
            return {}
        if _is_mcp(hook) and not outcome.is_whole:
            return _output(hook, updatedToolOutput=[{"type": "text", "text": words(outcome)}])
        # A result that could not be stored could not be cut either, so none of it goes on.
        output = None if outcome.is_whole else _blanked(response, outcome.result)
        note = edit_notice(outcome) if outcome.code is None else words(outcome)
        return _output(hook, updatedToolOutput=output, additionalContext=note)

    async def after_failure(self, hook: Hook) -> Hook:
        error = {"message": hook["error"]}
        # A built-in tool knows that it failed. An MCP tool's error may be a timeout on the way.
        if not hook.get("is_interrupt") and not _is_mcp(hook):
            error["code"] = "tool_failed"
        outcome = await self._complete(hook, hook["tool_use_id"], error=error)
        if outcome is None:
            return {}
        note = words(outcome) if outcome.status == "unknown" else edit_notice(outcome)
        return _output(hook, additionalContext=note)

    async def after_batch(self, hook: Hook) -> Hook:
        """A call that no other hook has reported was stopped by the SDK's own rules."""
        error = {"code": "not_permitted", "message": "the agent's own permissions stopped the call"}
        for call in hook["tool_calls"]:
            await self._complete(hook, call["tool_use_id"], error=error)
        return {}

    async def _complete(
        self, hook: Hook, call_id: str, result: object = None, **report: object
    ) -> Outcome[Any] | None:
        claim = self.claims.pop((hook["session_id"], call_id), None)
        if claim is None:
            return None
        request = {"execution_id": claim.execution_id, "token": claim.token, **report}
        return await self.governor.session.ask(_Engine.complete, request, ("result", result))


def _is_mcp(hook: Hook) -> bool:
    return bool(hook["tool_name"].startswith("mcp__"))


def _blanked(whole: object, kept: object) -> object:
    """`whole` with every field emptied that `kept` lacks.

    The SDK ignores a built-in tool's new output unless it has the shape, and `type`, of the old.
    """
    if isinstance(whole, dict):
        fields = kept if isinstance(kept, dict) else {}
        return {
            name: it if name == "type" else _blanked(it, fields.get(name))
            for name, it in whole.items()
        }
    if isinstance(whole, list) and isinstance(kept, list):
        return list(map(_blanked, whole, kept))
    return kept if kept is not None else type(whole)()


def _denial(reason: str) -> Hook:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _output(hook: Hook, **fields: object) -> Hook:
    given = {name: it for name, it in fields.items() if it is not None}
    return {"hookSpecificOutput": {"hookEventName": hook["hook_event_name"], **given}}
