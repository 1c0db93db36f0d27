"""Gatewright for asyncio."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Generator
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, overload

from gatewright._async_session import AsyncSession
from gatewright._changes import Changes
from gatewright._guard import Guard, GuardOptions, decorate
from gatewright._operations import Operations
from gatewright.types import GatingAuditEntry, Outcome

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

P = ParamSpec("P")
T = TypeVar("T")
Guarded = Callable[P, Coroutine[Any, Any, Outcome[T]]]


class Decorator(Protocol):
    @overload
    def __call__(self, function: Callable[P, Awaitable[T]], /) -> Guarded[P, T]: ...
    @overload
    def __call__(self, function: Callable[P, T], /) -> Guarded[P, T]: ...


class AsyncGatewright(Operations):
    """Governs tool calls, with the methods of `Gatewright` as coroutines.

    The store is opened off the loop, by `async with`, by `await`, or else by the first operation.
    A tool that is not `async` runs in a thread. Callbacks run on the loop, and may be `async`.
    """

    _session_type = AsyncSession

    @overload
    def guard(self, tool: str | None = None, /, **options: Unpack[GuardOptions]) -> Decorator: ...
    @overload
    def guard(
        self, function: Callable[P, Awaitable[T]], /, **options: Unpack[GuardOptions]
    ) -> Guarded[P, T]: ...
    @overload
    def guard(
        self, function: Callable[P, T], /, **options: Unpack[GuardOptions]
    ) -> Guarded[P, T]: ...
    def guard(self, target: object = None, /, **options: Unpack[GuardOptions]) -> Any:
        """Makes a function a governed tool, named `tool` or as the function is.

        It keeps its parameters, which become the tool's schema, and gives an `Outcome`. Call it
        again, or hand it to `resume`, once a person has approved.
        """
        return decorate(self._session, _wrap, target, options)

    async def changes(self, after_audit_id: str | None = None) -> AsyncIterator[GatingAuditEntry]:
        """Follows the audit trail until `close`, from this entry or else from the first turn."""
        changes = await Changes.after(self._session, after_audit_id)
        while entry := await changes.next():
            yield entry

    async def __aenter__(self) -> Self:
        await self._session.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()


def _wrap(guard: Guard) -> Callable[..., object]:
    async def guarded(*args: object, **kwargs: object) -> object:
        return await guard.call(args, kwargs)

    return guarded
