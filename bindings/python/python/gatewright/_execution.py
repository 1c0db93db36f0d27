"""Runs a tool under its claim, and reports how it ended."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from gatewright._callables import NotAwaited
from gatewright._errors import GatewrightError, ToolError, describe
from gatewright._leases import LEASES
from gatewright._session import Session
from gatewright.types import Claimed, Outcome, _Engine


class RunningExecution:
    """The call that a tool is carrying out."""

    execution_id: str
    """The same for every retry, so it suits a downstream idempotency key."""

    def __init__(self, session: Session, execution_id: str, token: str) -> None:
        self.execution_id = execution_id
        self._session = session
        self._claim = {"execution_id": execution_id, "token": token}

    def grant(self) -> str:
        """A signed token, valid for 60 seconds, that proves this call to a remote executor."""
        return self._session.ask_now(_Engine.grant, self._claim)

    async def agrant(self) -> str:
        """`grant`, without blocking the event loop."""
        return await self._session.ask(_Engine.grant, self._claim)

    def _renew(self) -> None:
        self._session.ask_now(_Engine.renew, self._claim)

    def __repr__(self) -> str:
        return f"RunningExecution(execution_id={self.execution_id!r})"


_CURRENT: ContextVar[RunningExecution] = ContextVar("gatewright_execution")


def current_execution() -> RunningExecution:
    """The call that is running, from inside a tool."""
    try:
        return _CURRENT.get()
    except LookupError:
        raise GatewrightError("invalid_request", "no tool call is running here") from None


def as_outcome(claim: Claimed) -> Outcome[Any]:
    return Outcome(**{name: getattr(claim, name) for name in Outcome.__dataclass_fields__})


async def execute(
    session: Session, claim: Claimed, function: Callable[[Any], object]
) -> Outcome[Any]:
    """Calls `function` if the claim was won. Otherwise the claim is the call's current outcome."""
    if claim.token is None or claim.renew_after_ms is None:
        return as_outcome(claim)
    execution = RunningExecution(session, claim.execution_id, claim.token)
    previous = _CURRENT.set(execution)
    try:
        session.begin_run(execution)
        LEASES.keep(execution._renew, claim.renew_after_ms / 1000)
        result = await session.call_tool(function, claim.args)
    except BaseException as error:
        return await _report_failure(session, execution, error)
    else:
        return await session.ask(_Engine.complete, execution._claim, ("result", result))
    finally:
        LEASES.release(execution._renew)
        _CURRENT.reset(previous)
        await session.end_run(execution)


async def _report_failure(
    session: Session, execution: RunningExecution, error: BaseException
) -> Outcome[Any]:
    failure = {"message": describe(error)}
    if isinstance(error, ToolError | NotAwaited):
        failure["code"] = str(error.code)
    is_tools_own = isinstance(error, Exception) and not isinstance(error, NotAwaited)
    classify = session.callbacks.classify
    try:
        if classify is not None and is_tools_own and isinstance(error, Exception):
            status = classify(error)
            if status in ("failed", "unknown"):
                failure["status"] = status
            elif status is not None:
                message = f'classify must return "failed", "unknown" or None, not {status!r}'
                raise GatewrightError("invalid_request", message)
    finally:
        # A fault in `classify` is raised too, but never leaves the call running.
        outcome = await session.ask(_Engine.complete, {**execution._claim, "error": failure})
    if not is_tools_own:
        raise error
    return outcome
