import threading

import pytest

from conftest import POLICY, approved, raising, refused
from gatewright import Gatewright
from gatewright.types import Conflict, Origin


def test_wait_ends_with_another_threads_decision(gw):
    out = gw.submit("refund", {"amount": 500}, agent="a")
    assert gw.wait(out.execution_id, timeout=0.01) == out
    assert gw.wait_for_gate(out.pending_id, timeout=0).status == "open"
    threading.Timer(0.02, gw.decide, [out.pending_id, "approve"], {"approver_id": "ana"}).start()
    assert gw.wait(out.execution_id).status == "approved"
    assert gw.wait_for_gate(out.pending_id).settlement.approver_id == "ana"


def test_wait_refuses_the_other_kind_of_id(gw):
    out = gw.submit("refund", {"amount": 500}, agent="a")
    with refused("unknown_execution_id"):
        gw.wait(out.pending_id, 0)
    with refused("unknown_pending_id"):
        gw.wait_for_gate(out.execution_id, 0)


@pytest.mark.parametrize("earlier", [0, 1])
def test_changes_yields_every_new_entry_until_closed(gw, earlier):
    for _ in range(earlier):
        approved(gw)
    start = gw.checkpoint().sequence
    changes = gw.changes()
    for number in range(120):
        gw.submit("write", {"n": number}, agent="a")
    assert [next(changes).sequence for _ in range(120)] == list(range(start + 1, start + 121))
    threading.Timer(0.02, gw.close).start()
    assert list(changes) == []


@pytest.mark.parametrize(
    ("notify", "disposition"),
    [
        (lambda _: object(), "acknowledged"),
        (lambda _: False, "not_delivered"),
        (raising(OSError("down")), "unknown"),
    ],
)
def test_a_notifier_never_fails_the_call(notify, disposition, caplog):
    gw = Gatewright(POLICY, store="memory", notify=notify)
    assert gw.submit("refund", {"amount": 500}, agent="a").status == "pending_approval"
    assert gw.audit(limit=1).entries[0].detail.disposition == disposition
    assert ("OSError: down" in caplog.text) == (disposition == "unknown")


def test_a_notifier_may_use_the_instance():
    def approve(notification):
        gw.decide(notification.gate.pending_id, "approve", approver_id="ana")

    gw = Gatewright(POLICY, store="memory", notify=approve)
    assert (
        gw.status(gw.submit("refund", {"amount": 500}, agent="a").execution_id).status == "approved"
    )


@pytest.mark.parametrize(
    ("lookup", "reason"),
    [
        (lambda _: [], None),
        (lambda query: [Conflict(entity=query.entity, topic=query.topic)], "memory_conflict"),
        (lambda _: object(), "memory_conflict_lookup_failed"),
        (raising(OSError()), "memory_conflict_lookup_failed"),
    ],
)
def test_conflict_lookup(lookup, reason):
    gw = Gatewright(POLICY, store="memory", conflict_lookup=lookup)
    result = gw.evaluate("mail", actor_id="a", risk_tier="r2", entity="acme", topic="bank")
    assert result.fallback_reason == reason


def test_an_async_callback_needs_the_async_class():
    async def notify(_):
        pass

    with refused("invalid_request"):
        Gatewright(POLICY, store="memory", notify=notify)


def test_answers_can_be_sent_back(gw):
    gw.submit("refund", {"amount": 500}, agent="a", origin=Origin(identity="lee"))
    assert gw.pending()[0].origin == Origin(identity="lee")
    assert gw.verify(gw.checkpoint()).ok
    assert gw.set_policy(gw.policy()).cancelled == []
    assert Gatewright(snapshot=gw.gating_state_snapshot()).pending() == gw.pending()
