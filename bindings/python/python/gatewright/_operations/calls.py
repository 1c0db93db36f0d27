"""The life of a tool call."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from gatewright._errors import GatewrightError
from gatewright._guard import Runner
from gatewright._handle import Handle
from gatewright._record import arguments
from gatewright.types import (
    BudgetEntry,
    Claimed,
    ExecutionEntry,
    Finding,
    Jwk,
    Origin,
    Outcome,
    Status,
    _Engine,
)

Tool = Callable[[dict[str, Any]], object] | Callable[..., Outcome[Any] | Awaitable[Outcome[Any]]]
"""A function of the canonical arguments, or one that `guard` has wrapped."""


class CallOperations(Handle):
    async def run(
        self,
        tool: str,
        args: object,
        function: Tool,
        *,
        agent: str,
        args_json: str | bytes | None = None,
        on_behalf_of: str | None = None,
        context: object = None,
        origin: Origin | Mapping[str, object] | None = None,
        rationale: str | None = None,
        idempotency_key: str | None = None,
        tool_call: Mapping[str, object] | None = None,
    ) -> Outcome[Any]:
        """Submits a call and, if it is allowed or approved, runs `function` at most once.

        `function` gets a fresh dict of the canonical arguments. Its exceptions become the outcome.
        With `args_json`, the model's raw text, pass `None` for `args`.
        """
        runner = Runner(self._session, function)
        if runner.tool not in (None, tool):
            message = f"the function is guarded as {runner.tool!r}, not as {tool!r}"
            raise GatewrightError("invalid_request", message)
        claim = await self._session.ask(_Engine.start, locals(), arguments(args, args_json))
        return await runner.execute(self._session, claim)

    async def resume(self, execution_id: str, function: Tool) -> Outcome[Any]:
        """Runs an approved call with its stored arguments. Any other gives its current outcome."""
        runner = Runner(self._session, function)
        request = {"execution_id": execution_id, "tool": runner.tool}
        return await runner.execute(self._session, await self._session.ask(_Engine.claim, request))

    async def submit(
        self,
        tool: str,
        args: object = ...,
        *,
        agent: str,
        args_json: str | bytes | None = None,
        on_behalf_of: str | None = None,
        context: object = None,
        origin: Origin | Mapping[str, object] | None = None,
        rationale: str | None = None,
        idempotency_key: str | None = None,
        tool_call: Mapping[str, object] | None = None,
    ) -> Outcome[Any]:
        """Checks and records a call without running it. A retry finds the same execution."""
        return await self._session.ask(_Engine.submit, locals(), arguments(args, args_json))

    async def claim(self, execution_id: str, *, tool: str | None = None) -> Claimed:
        """Takes the right to run an approved call. Only the one winner gets `token` and `args`.

        With `tool`, a call of any other tool is refused.
        """
        return await self._session.ask(_Engine.claim, locals())

    async def renew(self, execution_id: str, token: str) -> Outcome[Any]:
        """Extends a claim's lease. Call it every `renew_after_ms` while the tool runs."""
        return await self._session.ask(_Engine.renew, locals())

    async def complete(
        self,
        execution_id: str,
        token: str,
        *,
        result: object = None,
        error: Mapping[str, object] | None = None,
    ) -> Outcome[Any]:
        """Reports how a claimed call ended. An `error` is `{message, code?, status?}`."""
        return await self._session.ask(_Engine.complete, locals(), ("result", result))

    async def grant(self, execution_id: str, token: str) -> str:
        """A signed token, valid for 60 seconds, that proves a claimed call to a remote executor."""
        return await self._session.ask(_Engine.grant, locals())

    async def grant_key(self) -> Jwk:
        """The public key that verifies grants."""
        return await self._session.ask(_Engine.grant_key, locals())

    async def status(self, execution_id: str, *, agent: str | None = None) -> Outcome[Any]:
        """A call's current outcome. With `agent`, only that agent's calls are found."""
        return await self._session.ask(_Engine.status, locals())

    async def wait(self, execution_id: str, timeout: float | None = None) -> Outcome[Any]:
        """A call's outcome once it is neither waiting nor running, or after `timeout` seconds."""
        progress = await self._session.follow(execution_id, timeout)
        # There is none for a gate's id, which `status` refuses.
        return progress.outcome or await self._session.ask(_Engine.status, locals())

    async def executions(
        self,
        *,
        status: Status | None = None,
        agent: str | None = None,
        limit: int | None = None,
        after_execution_id: str | None = None,
        newest_first: bool | None = None,
        execution_id: str | None = None,
        origins: Sequence[str] | None = None,
    ) -> list[ExecutionEntry]:
        """Calls, oldest first, such as the approved ones that a worker should resume."""
        return await self._session.ask(_Engine.executions, locals())

    async def cancel(
        self, execution_id: str, *, by: str | None = None, reason: str | None = None
    ) -> Outcome[Any]:
        """Ends a call that is waiting or approved, so that it never runs."""
        return await self._session.ask(_Engine.cancel, locals())

    async def reconcile(
        self,
        execution_id: str,
        status: Finding,
        *,
        result: object = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> Outcome[Any]:
        """Records what really became of a call that is `unknown`."""
        return await self._session.ask(_Engine.reconcile, locals(), ("result", result))

    async def budgets(
        self, *, agent: str | None = None, on_behalf_of: str | None = None
    ) -> list[BudgetEntry]:
        """What is left of the overall budgets, and of those of this agent and this person."""
        return await self._session.ask(_Engine.budgets, locals())
