"""Following the audit trail. It polls, so any process may be the writer."""

from collections import deque

from gatewright._errors import GatewrightError, logger
from gatewright._session import Session
from gatewright.types import GatingAuditEntry, _Engine

POLL_SECONDS = 0.1
# With no cursor, `audit` gives the newest page. With one that it does not hold, the oldest.
BEFORE_ALL = "gate-audit-"


class Changes:
    def __init__(self, session: Session, after_audit_id: str) -> None:
        self._session = session
        self._cursor = after_audit_id
        self._unread: deque[GatingAuditEntry] = deque()

    @classmethod
    async def after(cls, session: Session, audit_id: str | None) -> "Changes":
        """Begins after an entry, or else after the newest."""
        if audit_id is None:
            newest = (await session.ask(_Engine.audit, {"limit": 1})).entries
            audit_id = newest[-1].audit_id if newest else BEFORE_ALL
        return cls(session, audit_id)

    async def next(self) -> GatingAuditEntry | None:
        """The next entry, or `None` once the store is closed."""
        while not self._unread:
            try:
                page = await self._session.ask(_Engine.audit, {"after_audit_id": self._cursor})
            except GatewrightError as error:
                if error.code == "closed":
                    return None
                raise
            self._unread.extend(page.entries)
            if not page.entries:
                await self._session.sleep(POLL_SECONDS)
            elif page.gap and (self._cursor != BEFORE_ALL or page.entries[0].sequence > 1):
                logger().warning("some audit entries were removed before `changes` read them")
            self._cursor = page.next_cursor or self._cursor
        return self._unread.popleft()
