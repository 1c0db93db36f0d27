"""A session for asyncio. No step blocks the loop, and no operation takes a thread."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gatewright._callables import is_coroutine_function, require_function
from gatewright._errors import GatewrightError
from gatewright._record import A, Payload
from gatewright._session import Session
from gatewright.types import _Engine

# A loop holds its tasks only weakly.
_BACKGROUND: set[asyncio.Task[None]] = set()


class AsyncSession(Session):
    def require_callable(self, function: object) -> None:
        require_function(function)

    def register(self, tool: dict[str, object]) -> None:
        # A decorator cannot await, so the next operation does this first.
        self._unregistered.append(tool)

    def start(self) -> None:
        """Leaves opening to the first `await`."""

    async def _send(self, message: dict[str, object], payload: Payload) -> dict[str, Any]:
        engine = self._engine
        # Nothing may come between a tool's end and the report of it.
        if engine is None or (self._unregistered and message["op"] != _Engine.complete.name):
            engine = await asyncio.to_thread(self.prepare)
        if not engine.does_io:
            return engine.dispatch(message, payload)
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[dict[str, Any]] = loop.create_future()
        engine.dispatch_later(
            message, payload, lambda answer: loop.call_soon_threadsafe(reply.set_result, answer)
        )
        try:
            return await asyncio.shield(reply)
        except asyncio.CancelledError:
            task = loop.create_task(self._settle_abandoned(reply))
            _BACKGROUND.add(task)
            task.add_done_callback(_BACKGROUND.discard)
            raise

    async def _settle_abandoned(self, future: asyncio.Future[dict[str, Any]]) -> None:
        """The store carries out an operation even if its caller was cancelled meanwhile."""
        reply = await future
        for notification in reply.get("notifications", ()):
            await self._notify(notification)
        claim = reply.get("answer")
        if isinstance(claim, dict) and claim.get("token"):
            error = {"code": "cancelled", "message": "the task was cancelled before the tool ran"}
            with suppress(GatewrightError):
                await self.ask(_Engine.complete, {**claim, "error": error})

    async def _call_back(self, callback: Any, argument: object) -> object:
        return await _resolved(callback(argument))

    async def call_tool(self, function: Callable[[Any], object], args: object) -> object:
        if is_coroutine_function(function):
            return await _resolved(function(args))
        return await _resolved(await asyncio.to_thread(_call_in_thread, function, args))

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def offload(self, work: Callable[..., A], *args: object) -> A:
        return await asyncio.to_thread(work, *args)


async def _resolved(result: object) -> object:
    return await result if inspect.isawaitable(result) else result


def _call_in_thread(function: Callable[[Any], object], args: object) -> object:
    try:
        return function(args)
    except StopIteration as stop:
        # A future cannot hold this exception, and would never be done.
        raise RuntimeError("the tool raised StopIteration") from stop
