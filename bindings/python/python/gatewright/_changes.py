"""Following the audit trail. It polls, so any process may be the writer."""

from collections import deque

from gatewright._errors import GatewrightError, logger
from gatewright._session import Session
from gatewright.types import GatingAuditEntry, _Engine

POLL_SECONDS = 0.1


class Changes:
    def __init__(self, session: Session, after_audit_id: str | None) -> None:
        self._session = session
        self._cursor = after_audit_id
        self._unread: deque[GatingAuditEntry] = deque()

    @classmethod
    async def after(cls, session: Session, audit_id: str | None) -> "Changes":
        """Begins after an entry, or else after the newest."""
        if audit_id is None:
            audit_id = (await session.ask(_Engine.audit, {"limit": 1})).next_cursor
        return cls(session, audit_id)

    async def next(self) -> GatingAuditEntry | None:
        """The next entry, or `None` once the store is closed."""
        while not self._unread:
            request = {"after_audit_id": self._cursor, "from_start": True}
            try:
                page = await self._session.ask(_Engine.audit, request)
            except GatewrightError as error:
                if error.code == "closed":
                    return None
                raise
            self._unread.extend(page.entries)
            if not page.entries:
                await self._session.sleep(POLL_SECONDS)
            elif page.gap:
                logger().warning("some audit entries were removed before `changes` read them")
            self._cursor = page.next_cursor or self._cursor
        return self._unread.popleft()
