"""Gates on calls, risk-tiered actions and workflow steps."""

from collections.abc import Mapping, Sequence

from gatewright._handle import Handle
from gatewright.types import (
    Conflict,
    GateState,
    GatingDecideResult,
    GatingEvaluateResult,
    GatingPendingEntry,
    Origin,
    RememberedApproval,
    Revoked,
    SweepReport,
    _Engine,
)


class GateOperations(Handle):
    async def pending(
        self,
        *,
        limit: int | None = None,
        after_pending_id: str | None = None,
        origins: Sequence[str] | None = None,
    ) -> list[GatingPendingEntry]:
        """The open gates, oldest first. `origins` keeps those that a viewer may see."""
        return await self._session.ask(_Engine.pending, locals())

    async def gate(self, pending_id: str) -> GateState:
        """A gate, open or settled."""
        return await self._session.ask(_Engine.gate, locals())

    async def wait_for_gate(self, pending_id: str, timeout: float | None = None) -> GateState:
        """A gate once it is settled, or as it stands after `timeout` seconds."""
        progress = await self._session.follow(pending_id, timeout)
        # There is none for an execution's id, which `gate` refuses.
        return progress.gate or await self._session.ask(_Engine.gate, locals())

    async def decide(
        self,
        pending_id: str,
        decision: str,
        *,
        approver_id: str,
        reason: str | None = None,
        groups: Sequence[str] | None = None,
        args: object = None,
        remember_seconds: int | None = None,
    ) -> GatingDecideResult:
        """Records a person's answer: `approve`, `reject`, `escalate` or one of a step's choices.

        You authenticate `approver_id` and their `groups`. A refused decision raises
        `GatewrightError` and changes nothing. Where the gate permits, an approval may give edited
        `args`, or stand for later calls for `remember_seconds`.
        """
        return await self._session.ask(_Engine.decide, locals())

    async def cancel_gate(
        self, pending_id: str, *, by: str | None = None, reason: str | None = None
    ) -> GateState:
        """Closes an open gate with no answer."""
        return await self._session.ask(_Engine.cancel_gate, locals())

    async def remembered(self, *, agent: str | None = None) -> list[RememberedApproval]:
        """The approvals that also stand for later calls."""
        return await self._session.ask(_Engine.remembered, locals())

    async def revoke(
        self, pending_id: str, *, by: str | None = None, reason: str | None = None
    ) -> Revoked:
        """Ends the approval remembered from a gate, and the unclaimed calls that rest on it."""
        return await self._session.ask(_Engine.revoke, locals())

    async def evaluate(
        self,
        action: str,
        *,
        actor_id: str,
        risk_tier: str,
        rationale: str | None = None,
        requested_approver: str | None = None,
        approval_recipient: str | None = None,
        approval_channel: str | None = None,
        approval_timeout_ms: float | None = None,
        entity: str | None = None,
        topic: str | None = None,
        origin: Origin | Mapping[str, object] | None = None,
    ) -> GatingEvaluateResult:
        """Gates an action by its risk tier, `r0` to `r3`. The policy's `actions` override it."""
        return await self._session.ask(_Engine.evaluate, locals())

    async def set_conflict(
        self, entity: str, topic: str, *, reason: str | None = None, active: bool = True
    ) -> None:
        """Records or clears a memory conflict, which makes `r2` and `r3` actions safe drafts."""
        return await self._session.ask(_Engine.set_conflict, locals())

    async def conflicts(self) -> list[Conflict]:
        """The memory conflicts that are set."""
        return await self._session.ask(_Engine.conflicts, locals())

    async def open_gate(
        self,
        run_id: str,
        step: str,
        *,
        preview: object = None,
        values: object = None,
        actor_id: str | None = None,
        origin: Origin | Mapping[str, object] | None = None,
    ) -> GateState | None:
        """The gate of a workflow step, the same each time, or `None` if the step does not stop.

        `values` fill in the gate's message.
        """
        return await self._session.ask(_Engine.open_gate, locals())

    async def sweep(self, *, dry_run: bool = False) -> SweepReport:
        """Settles everything that is due, sends reminders, and says when to sweep next."""
        return await self._session.ask(_Engine.sweep, locals())
