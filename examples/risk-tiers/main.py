"""Gates an assistant's actions by risk tier: python examples/risk-tiers/main.py"""

import time
from pathlib import Path
from typing import Any

from gatewright import Gatewright, GatewrightError
from gatewright.types import Notification


def notify(notification: Notification) -> None:
    gate = notification.gate
    print(f"  to {gate.requested_approver}: please decide {gate.action}")


now_ms = time.time() * 1000
policy = Path(__file__).with_name("policy.yaml")
gw = Gatewright(policy, store="memory", clock=lambda: now_ms, notify=notify)


def attempt(action: str, **details: Any) -> str:
    """Gives the id of the gate, if one opens. The assistant claims that all it does is harmless."""
    result = gw.evaluate(action, actor_id="assistant", risk_tier="r0", **details)
    reason = f" ({result.fallback_reason})" if result.fallback_reason else ""
    print(f"{action} is {result.risk_tier}: {result.outcome}{reason}")
    return result.pending_id or ""


def decide(pending_id: str, approver_id: str, decision: str) -> str:
    """Gives the id of the gate that takes over, after an escalation."""
    try:
        result = gw.decide(pending_id, decision, approver_id=approver_id)
    except GatewrightError as error:
        print(f"{approver_id} says {decision}: refused, {error.code}")
        return ""
    print(f"{approver_id} says {decision}: {result.outcome}")
    return result.next_pending_id or ""


with gw:
    attempt("calendar.read")

    # While two records disagree about Acme's bank details, mail about them stays a draft.
    gw.set_conflict("acme", "bank details", reason="two account numbers on file")
    attempt("mail.send", entity="acme", topic="bank details")
    gw.set_conflict("acme", "bank details", active=False)
    attempt("mail.send", entity="acme", topic="bank details")

    review = {
        "requested_approver": "role:treasury",
        "approval_recipient": "payments",
        "approval_channel": "chat",
    }
    payment = attempt("payment.release", **review)
    decide(payment, "assistant", "approve")
    escalated = decide(payment, "ana", "escalate")
    decide(escalated, "noor", "approve")

    # Silence never approves.
    attempt("payment.release", **review)
    now_ms += 60_000
    [last] = gw.audit(limit=1).entries
    print(f"a minute later: {last.event_type}, {last.outcome}")
