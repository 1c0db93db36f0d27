"""`guard`: an ordinary function whose every call is governed."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, update_wrapper
from typing import TYPE_CHECKING, Any, TypedDict

from gatewright._callables import is_coroutine_function
from gatewright._errors import GatewrightError
from gatewright._execution import execute
from gatewright._session import Session
from gatewright.types import Claimed, Origin, Outcome, ToolKind, _Engine

if TYPE_CHECKING:
    from typing_extensions import Unpack


class CallOptions(TypedDict, total=False):
    """Who is calling, and why, as in `submit`."""

    agent: str
    on_behalf_of: str | None
    context: object
    origin: Origin | Mapping[str, object] | None
    rationale: str | None
    idempotency_key: str | None
    tool_call: Mapping[str, object] | None


class GuardOptions(CallOptions, total=False):
    """The tool's description, as in `register_tool`, and the options of its calls."""

    kind: ToolKind
    description: str
    idempotent: bool


_CALL_OPTIONS: ContextVar[Mapping[str, object] | None] = ContextVar("gatewright_call", default=None)


@contextmanager
def calling(**options: Unpack[CallOptions]) -> Iterator[None]:
    """Sets the options of the guarded calls inside this block, in this thread or task.

    They stand over those of an outer block, and those given to `guard`.
    """
    refuse_unknown(options, CallOptions.__optional_keys__)
    previous = _CALL_OPTIONS.set({**(_CALL_OPTIONS.get() or {}), **options})
    try:
        yield
    finally:
        _CALL_OPTIONS.reset(previous)


def refuse_unknown(options: Mapping[str, object], known: Iterable[str]) -> None:
    if unknown := options.keys() - known:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")


class Guard:
    """A function, registered as a tool."""

    def __init__(
        self, session: Session, function: Any, tool: str | None, options: GuardOptions
    ) -> None:
        from gatewright._signature import Signature

        session.require_callable(function)
        self.tool = tool or getattr(function, "__name__", "")
        self._session = session
        self._function = function
        self._options = options
        self._signature = Signature(function)
        described = {"description": inspect.getdoc(function), **options}
        session.register({**described, "name": self.tool, "input": self._signature.schema})

    async def call(self, args: tuple[object, ...], kwargs: dict[str, object]) -> Outcome[Any]:
        receiver, args = args[: self._signature.is_method], args[self._signature.is_method :]
        request = {**self._options, **(_CALL_OPTIONS.get() or {}), "tool": self.tool}
        payload = self._signature.to_arguments(args, kwargs)
        self.require(receiver)
        claim = await self._session.ask(_Engine.start, request, ("args", payload))
        return await self.execute(receiver, self._session, claim)

    def require(self, receiver: tuple[object, ...]) -> None:
        if len(receiver) != self._signature.is_method:
            raise GatewrightError("invalid_request", "a guarded method needs its object")

    async def execute(
        self, receiver: tuple[object, ...], session: Session, claim: Claimed
    ) -> Outcome[Any]:
        signature = self._signature

        async def awaited(result: Any) -> object:
            return signature.from_result(await result)

        def call(args: object) -> object:
            result = signature.call(receiver, args)
            return awaited(result) if inspect.isawaitable(result) else signature.from_result(result)

        async def call_on_loop(args: object) -> object:
            return await awaited(signature.call(receiver, args))

        function = call_on_loop if is_coroutine_function(self._function) else call
        outcome = await execute(session, claim, function)
        if outcome.status == "succeeded":
            vars(outcome)["result"] = signature.to_result(outcome.result)
        return outcome

    def dress(self, wrapper: Callable[..., object]) -> Callable[..., object]:
        """Makes `wrapper` look like the function to the frameworks that inspect it."""
        declared = self._signature.declared
        result = Any if declared.return_annotation is declared.empty else declared.return_annotation
        returns = Outcome[result]  # type: ignore[valid-type]
        update_wrapper(wrapper, self._function)
        wrapper.__annotations__ = {**wrapper.__annotations__, "return": returns}
        vars(wrapper).update(__signature__=declared.replace(return_annotation=returns), _guard=self)
        return wrapper


def decorate(
    session: Session,
    wrap: Callable[[Guard], Callable[..., object]],
    target: object,
    options: GuardOptions,
) -> Any:
    """Serves `guard(function)`, `guard("name")(function)` and `guard()(function)`."""
    refuse_unknown(options, GuardOptions.__optional_keys__)

    def decorator(tool: str | None, function: object) -> object:
        guard = Guard(session, function, tool, options)
        return guard.dress(wrap(guard))

    if target is None or isinstance(target, str):
        return partial(decorator, target)
    return decorator(None, target)


class Runner:
    """The function given to `run` or `resume`, checked before anything is claimed."""

    tool: str | None = None
    """The only tool whose calls it may carry out, if it is a guarded function."""
    execute: Callable[[Session, Claimed], Coroutine[Any, Any, Outcome[Any]]]

    def __init__(self, session: Session, function: Any) -> None:
        guard = getattr(function, "_guard", None)
        if isinstance(guard, Guard):
            receiver = (function.__self__,) if inspect.ismethod(function) else ()
            session.require_callable(guard._function)
            guard.require(receiver)
            self.tool = guard.tool
            self.execute = partial(guard.execute, receiver)
        else:
            session.require_callable(function)
            self.execute = partial(execute, function=function)
