"""One open store, and the conversation with it that both public classes hold.

The conversation is written once, as coroutines. In a `Session` they never suspend, so `Gatewright`
runs each to its end with no event loop. `AsyncSession` replaces the few steps that wait.
"""

import inspect
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NoReturn
from weakref import WeakSet

from gatewright import _native
from gatewright._callables import NotAwaited, is_coroutine_function, require_function
from gatewright._errors import GatewrightError, describe, logger
from gatewright._record import A, Operation, Payload, stamped
from gatewright.types import ConflictQuery, ErrorCode, Notification, ProgressReport, _Engine


@dataclass(frozen=True)
class Callbacks:
    """The user's functions."""

    clock: Callable[[], float] | None
    notify: Callable[[Notification], object] | None
    conflict_lookup: Callable[[ConflictQuery], object] | None
    classify: Callable[[Exception], Literal["failed", "unknown"] | None] | None


@dataclass
class Usage:
    """What the sessions on one engine share. Each side writes before it reads, so needs no lock."""

    is_closed: bool = False
    running: set[object] = field(default_factory=set)


_CLOSED = "this Gatewright has been closed"
_FOR_RUNNING_TOOLS = (_Engine.grant.name, _Engine.complete.name)


class Session:
    def __init__(
        self,
        open_engine: Callable[[], _native.Engine],
        callbacks: Callbacks,
        usage: Usage | None = None,
    ) -> None:
        self.callbacks = callbacks
        self.usage = usage or Usage()
        self._open_engine = open_engine
        self._engine: _native.Engine | None = None
        self._unregistered: list[dict[str, object]] = []
        self._preparing = threading.Lock()
        _SESSIONS.add(self)
        for callback in (callbacks.notify, callbacks.conflict_lookup):
            if callback is not None:
                self.require_callable(callback)

    def require_callable(self, function: object) -> None:
        """Refuses a function whose body would not run here."""
        require_function(function)
        if is_coroutine_function(function):
            raise GatewrightError("invalid_request", "an async function needs AsyncGatewright")

    def start(self) -> None:
        """What a constructor can do: here, it can block."""
        self.prepare()

    def prepare(self) -> _native.Engine:
        """Opens the store and registers the guarded tools, unless that is done. It may block."""
        with self._preparing:
            if self._engine is None:
                self._engine = self._open_engine()
            while self._unregistered:
                self.ask_now(_Engine.register_tool, self._unregistered[0])
                del self._unregistered[0]
            return self._engine

    def _close_now(self) -> None:
        with self._preparing:
            self._open_engine = partial(_refuse, "closed", _CLOSED)
            self.usage.is_closed = True
            if self._engine is not None and not self.usage.running:
                self._engine.close()

    def begin_run(self, run: object) -> None:
        """Keeps the engine open until `end_run`, so that a tool's outcome is recorded."""
        self.usage.running.add(run)
        if self.usage.is_closed:
            raise GatewrightError("closed", _CLOSED)

    async def end_run(self, run: object) -> None:
        self.usage.running.discard(run)
        if self.usage.is_closed:
            await self.close()

    def after_fork(self) -> None:
        """A copy of a store in memory would let each process use the same approval once."""
        self._preparing = threading.Lock()
        if self._engine is not None and not self._engine.does_io:
            message = "a store in memory cannot be used after a fork; open it in each process"
            self._engine, self._open_engine = None, partial(_refuse, "store_unavailable", message)

    def register(self, tool: dict[str, object]) -> None:
        self.ask_now(_Engine.register_tool, tool)

    def ask_now(self, operation: Operation[A], request: Mapping[str, object]) -> A:
        """Blocks for an operation that needs no callback. Any thread may call it."""
        engine = self._engine or self.prepare()
        return operation.ask(lambda it: engine.dispatch(stamped(it, self.callbacks.clock)), request)

    async def ask(
        self, operation: Operation[A], request: Mapping[str, object], payload: Payload = None
    ) -> A:
        if self.usage.is_closed and operation.name not in _FOR_RUNNING_TOOLS:
            raise GatewrightError("closed", _CLOSED)
        message = stamped(operation.message(request, payload is not None), self.callbacks.clock)
        reply = await self._send(message, payload)
        if "lookup" in reply:
            message["lookup"] = await self._look_up(ConflictQuery._read(reply["lookup"]))
            reply = await self._send(message, payload)
        for notification in reply.get("notifications", ()):
            await self._notify(notification)
        return operation.answer(reply)

    async def open(self) -> None:
        await self.offload(self.prepare)

    async def close(self) -> None:
        await self.offload(self._close_now)

    async def follow(self, id: str, timeout: float | None) -> ProgressReport:
        """The state of an execution or a gate, once it is at rest or the time is up."""
        ends_at = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            progress = await self.ask(_Engine.progress, {"id": id})
            seconds_left = ends_at - time.monotonic()
            if progress.retry_after_ms is None or not seconds_left > 0:
                return progress
            await self.sleep(min(progress.retry_after_ms / 1000, seconds_left))

    async def _look_up(self, query: ConflictQuery) -> dict[str, object]:
        try:
            found = await self._call_back(self.callbacks.conflict_lookup, query)
            return {"found": _native.to_data(found)}
        except Exception as error:
            logger().exception("conflict_lookup failed")
            return {"error": describe(error)}

    async def _notify(self, data: dict[str, Any]) -> None:
        report, delivery = {"pending_id": data["gate"]["pending_id"]}, None
        try:
            delivery = await self._call_back(self.callbacks.notify, Notification._read(data))
        except Exception as error:
            logger().exception("notify failed for %s", report["pending_id"])
            report["error"] = describe(error)
        with suppress(GatewrightError):
            await self.ask(_Engine.record_notification, report, ("delivery", delivery))

    # The steps that wait.

    async def _send(self, message: dict[str, object], payload: Payload) -> dict[str, Any]:
        return (self._engine or self.prepare()).dispatch(message, payload)

    async def _call_back(self, callback: Any, argument: object) -> object:
        return await self.call_tool(callback, argument)

    async def call_tool(self, function: Callable[[Any], object], args: object) -> object:
        result = function(args)
        if inspect.iscoroutine(result):
            result.close()
            raise NotAwaited(
                "invalid_request",
                "the function returned a coroutine, which did not run: it needs AsyncGatewright",
            )
        return result

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def offload(self, work: Callable[..., A], *args: object) -> A:
        return work(*args)


def _refuse(code: ErrorCode, message: str) -> NoReturn:
    raise GatewrightError(code, message)


_SESSIONS: WeakSet[Session] = WeakSet()


def _after_fork() -> None:
    for session in _SESSIONS:
        session.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
