"""Takes a framework's tool calls through the store."""

from collections.abc import Callable, Coroutine
from copy import deepcopy
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from gatewright._adapters.recent import Recent
from gatewright._adapters.requests import AdapterOptions, Call, check_options
from gatewright._adapters.results import Answer, Ran
from gatewright._adapters.views import view
from gatewright._asynchronous import AsyncGatewright
from gatewright._blocking import Gatewright, finish
from gatewright._errors import GatewrightError, ToolError
from gatewright._execution import as_outcome, execute
from gatewright.types import Claimed, Outcome, _Engine

AnyGatewright = Gatewright | AsyncGatewright
Perform = Callable[[Any], Coroutine[Any, Any, Ran]]
"""Runs the framework's tool with the checked arguments."""

WAIT_FOR_WINNER_SECONDS = 30

# By store, since an application may govern its tools anew for each request.
_SCHEMAS: WeakKeyDictionary[AnyGatewright, dict[str, object]] = WeakKeyDictionary()


class Governor:
    def __init__(
        self, gw: AnyGatewright, options: AdapterOptions, *, is_blocking: bool = False
    ) -> None:
        """With `is_blocking` no coroutine here suspends, so none needs a loop."""
        if not isinstance(gw, AnyGatewright):
            message = f"expected a Gatewright, not {type(gw).__name__}"
            raise GatewrightError("invalid_request", message)
        check_options(options)
        self.call = partial(Call.of, options)
        self.session = view(gw._session, is_blocking=is_blocking)
        self._is_blocking = is_blocking
        self._schemas = _SCHEMAS.setdefault(gw, {})
        self._denials: Recent[str, Outcome[Any]] = Recent()

    async def register(self, tool: str, schema: object) -> None:
        """A description is left out, since rewording it would cancel the waiting calls."""
        if self._schemas.get(tool) != schema:
            await self.session.ask(_Engine.register_tool, {"name": tool, "input": schema})
            self._schemas[tool] = deepcopy(schema)

    async def is_waiting(self, call: Call) -> bool:
        """Serves a framework's approval callback. It grants nothing: only `run` does."""
        outcome = await self.session.ask(_Engine.submit, call.request(), call.payload)
        self._forget_denial(call)
        if outcome.status == "denied":
            # The store never replays a denial, so `run` would have it audited and counted again.
            self._denials[repr(call)] = outcome
        return outcome.status == "pending_approval"

    async def start(self, call: Call) -> Claimed:
        """Submits a call, and claims it if it may run."""
        return await self.session.ask(_Engine.start, call.request(), call.payload)

    async def run(self, call: Call, perform: Perform) -> Answer:
        """Runs a call at most once, if the store says so, whatever the framework believes."""
        if denial := self._forget_denial(call):
            return Answer(denial)
        return await self.carry_out(await self.start(call), perform)

    def _forget_denial(self, call: Call) -> Outcome[Any] | None:
        return self._denials.pop(repr(call), None) if self._denials else None

    async def carry_out(self, claim: Claimed, perform: Perform) -> Answer:
        if claim.token is None:
            return Answer(await self.outcome_of(claim))
        ran: Ran | None = None

        async def tool(args: object) -> object:
            nonlocal ran
            try:
                ran = await perform(args)
            except ToolError:
                raise
            except Exception as error:
                ran = Ran(error, error=error)
            if ran.error is not None:
                raise ran.error
            return ran.value

        function = (lambda args: finish(tool(args))) if self._is_blocking else tool
        outcome = await execute(self.session, claim, function)
        return Answer(outcome, ran)

    async def outcome_of(self, claim: Claimed) -> Outcome[Any]:
        """Of a claim that was not won. If another worker has it, that one's result is awaited."""
        if claim.status == "running":
            progress = await self.session.follow(claim.execution_id, WAIT_FOR_WINNER_SECONDS)
            if progress.outcome is not None:
                return progress.outcome
        return as_outcome(claim)
