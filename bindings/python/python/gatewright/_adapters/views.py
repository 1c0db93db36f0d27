"""Lets either kind of Gatewright serve either kind of framework."""

import asyncio
from typing import Any

from gatewright._async_session import AsyncSession
from gatewright._session import Session


class _AsyncView(AsyncSession):
    async def _call_back(self, callback: Any, argument: object) -> object:
        # A blocking Gatewright's callbacks may block.
        return await asyncio.to_thread(callback, argument)


def view(session: Session, *, is_blocking: bool) -> Session:
    """A session of the kind that is wanted, on the same open store."""
    if isinstance(session, AsyncSession) != is_blocking:
        return session
    return (Session if is_blocking else _AsyncView)(
        session.prepare, session.callbacks, session.usage
    )
