"""Runs a workflow whose second step stops for a person: python examples/step-gates/main.py"""

import time
from collections.abc import Callable
from pathlib import Path

from gatewright import Gatewright
from gatewright.types import GateState, Notification

MINUTE_MS = 60_000


def notify(notification: Notification) -> None:
    gate = notification.gate
    print(f"  {notification.kind}: {gate.message} ({'/'.join(gate.choices)})")


now_ms = time.time() * 1000
policy = Path(__file__).with_name("policy.yaml")
gw = Gatewright(policy, store="memory", clock=lambda: now_ms, notify=notify)


def ship(order: dict[str, object], meanwhile: Callable[[GateState], None]) -> None:
    """Runs the steps in order. `meanwhile` is what happens while a gate is open."""
    print(f"order {order['id']}")
    for step in ("pack", "release", "label"):
        gate = gw.open_gate(f"order-{order['id']}", step, values={"order": order})
        if gate is None:
            print(f"  {step}: done")
            continue
        meanwhile(gate)
        settlement = gw.wait_for_gate(gate.pending_id).settlement
        assert settlement is not None
        by = settlement.approver_id or settlement.resolved_by
        print(f"  {step}: {settlement.choice}, by {by}. {settlement.resolution_message}")
        for guard in settlement.guards:
            if not guard.passed:
                print(f"  aborted: {guard.abort_message}")
                return


def ana_answers(gate: GateState) -> None:
    gw.decide(gate.pending_id, "ship", approver_id="ana")


def nobody_answers(_: GateState) -> None:
    """One sweep sends the reminder, and the next settles the gate with its default."""
    global now_ms
    for minutes in (30, 30):
        now_ms += minutes * MINUTE_MS
        gw.sweep()


with gw:
    ship({"id": 4417, "city": "Porto"}, ana_answers)
    ship({"id": 4418, "city": "Oslo"}, nobody_answers)
