"""Gatewright for ordinary, blocking code."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from gatewright._changes import Changes
from gatewright._guard import Guard, GuardOptions, decorate
from gatewright._handle import Handle
from gatewright._operations import Operations
from gatewright._session import Session
from gatewright.types import GatingAuditEntry, Outcome

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

P = ParamSpec("P")
T = TypeVar("T")


def finish(conversation: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine of a blocking session, which never suspends."""
    try:
        conversation.send(None)
    except StopIteration as finished:
        return cast("T", finished.value)
    raise AssertionError("a blocking session suspended")


def _blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Gatewright, P], T]:
    @wraps(method)
    def blocking(self: Gatewright, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(method(self, *args, **kwargs))

    blocking.__qualname__ = f"Gatewright.{method.__name__}"
    return blocking


class Decorator(Protocol):
    def __call__(self, function: Callable[P, T], /) -> Callable[P, Outcome[T]]: ...


class Gatewright(Handle):
    """Governs tool calls: runs them, refuses them, or holds them for a person.

    Any number of threads may share one. In asyncio, use `AsyncGatewright`.
    """

    _session_type = Session

    run = _blocking(Operations.run)
    resume = _blocking(Operations.resume)
    submit = _blocking(Operations.submit)
    claim = _blocking(Operations.claim)
    renew = _blocking(Operations.renew)
    complete = _blocking(Operations.complete)
    grant = _blocking(Operations.grant)
    grant_key = _blocking(Operations.grant_key)
    status = _blocking(Operations.status)
    wait = _blocking(Operations.wait)
    executions = _blocking(Operations.executions)
    cancel = _blocking(Operations.cancel)
    reconcile = _blocking(Operations.reconcile)
    budgets = _blocking(Operations.budgets)

    pending = _blocking(Operations.pending)
    gate = _blocking(Operations.gate)
    wait_for_gate = _blocking(Operations.wait_for_gate)
    decide = _blocking(Operations.decide)
    cancel_gate = _blocking(Operations.cancel_gate)
    remembered = _blocking(Operations.remembered)
    revoke = _blocking(Operations.revoke)
    evaluate = _blocking(Operations.evaluate)
    set_conflict = _blocking(Operations.set_conflict)
    conflicts = _blocking(Operations.conflicts)
    open_gate = _blocking(Operations.open_gate)
    sweep = _blocking(Operations.sweep)

    audit = _blocking(Operations.audit)
    verify = _blocking(Operations.verify)
    checkpoint = _blocking(Operations.checkpoint)
    prune_audit = _blocking(Operations.prune_audit)
    gating_state_snapshot = _blocking(Operations.gating_state_snapshot)

    tools = _blocking(Operations.tools)
    register_tool = _blocking(Operations.register_tool)
    policy = _blocking(Operations.policy)
    set_policy = _blocking(Operations.set_policy)
    confirm_policy = _blocking(Operations.confirm_policy)
    set_enabled = _blocking(Operations.set_enabled)
    close = _blocking(Operations.close)

    @overload
    def guard(self, tool: str | None = None, /, **options: Unpack[GuardOptions]) -> Decorator: ...
    @overload
    def guard(
        self, function: Callable[P, T], /, **options: Unpack[GuardOptions]
    ) -> Callable[P, Outcome[T]]: ...
    def guard(self, target: object = None, /, **options: Unpack[GuardOptions]) -> Any:
        """Makes a function a governed tool, named `tool` or as the function is.

        It keeps its parameters, which become the tool's schema, and returns an `Outcome`. Call it
        again, or hand it to `resume`, once a person has approved.
        """
        return decorate(self._session, _wrap, target, options)

    def changes(self, after_audit_id: str | None = None) -> Iterator[GatingAuditEntry]:
        """Follows the audit trail until `close`, from this entry or else from now."""
        changes = finish(Changes.after(self._session, after_audit_id))
        return iter(lambda: finish(changes.next()), None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _wrap(guard: Guard) -> Callable[..., object]:
    return lambda *args, **kwargs: finish(guard.call(args, kwargs))
