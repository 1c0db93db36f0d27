"""The audit trail, and snapshots."""

from collections.abc import Mapping, Sequence

from gatewright._handle import Handle
from gatewright.types import AuditPage, Checkpoint, Verification, _Engine


class AuditOperations(Handle):
    async def audit(
        self,
        *,
        limit: int | None = None,
        after_audit_id: str | None = None,
        from_start: bool | None = None,
        execution_id: str | None = None,
        origins: Sequence[str] | None = None,
    ) -> AuditPage:
        """One page of the audit trail. With `execution_id`, it is that call's timeline."""
        return await self._session.ask(_Engine.audit, locals())

    async def verify(
        self, checkpoint: Checkpoint | Mapping[str, object] | None = None
    ) -> Verification:
        """Checks the audit's chain. A checkpoint also finds one that is rewritten or cut short."""
        return await self._session.ask(_Engine.verify, locals())

    async def checkpoint(self) -> Checkpoint:
        """The head of the audit's chain, to keep elsewhere and give to `verify` later."""
        return await self._session.ask(_Engine.checkpoint, locals())

    async def prune_audit(self, before_ms: int) -> int:
        """Removes the audit entries from before a Unix time, and says how many they were."""
        return await self._session.ask(_Engine.prune_audit, locals())

    async def gating_state_snapshot(self) -> str:
        """The policy and all state as plain text, which `snapshot=` restores in any language."""
        return await self._session.ask(_Engine.gating_state_snapshot, locals())
