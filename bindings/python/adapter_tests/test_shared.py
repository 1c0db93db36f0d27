"""The parts that need no framework."""

import json

import pytest

from adapter_tests.conftest import statuses
from adapter_tests.shops import POLICY, ROOT
from gatewright import Gatewright, GatewrightError, Outcome, Policy
from gatewright._adapters import Governor, Ran, Recent, words
from gatewright._adapters.recent import MAX_ENTRIES

TABLE = json.loads((ROOT / "sdk-tests/adapters/words.json").read_bytes())


@pytest.mark.parametrize("case", TABLE["cases"], ids=lambda case: case["name"])
def test_what_the_model_is_told(case):
    assert words(Outcome._read(TABLE["blank"] | case["outcome"])) == case["words"]


@pytest.mark.anyio
async def test_bad_options_are_refused(gw):
    with pytest.raises(TypeError, match="'agent'"):
        Governor(gw, {})
    with pytest.raises(TypeError, match="'on_behalf'"):
        Governor(gw, {"agent": "support", "on_behalf": "lee"})
    with pytest.raises(GatewrightError, match="expected a Gatewright, not str"):
        Governor("policy.yaml", {"agent": "support"})
    governor = Governor(gw, {"agent": "support", "conversation": lambda _: None})
    with pytest.raises(GatewrightError, match="must name the conversation"):
        governor.call(None, "refund", ("args", {}))
    assert await statuses(gw) == []


@pytest.mark.anyio
async def test_a_blocking_gatewright_serves_an_async_framework():
    notified = []

    async def perform(args):
        return Ran(args, args)

    with Gatewright(POLICY, store="memory", notify=notified.append) as gw:
        governor = Governor(gw, {"agent": "support", "on_behalf_of": lambda run: run["user"]})
        call = governor.call({"user": "lee"}, "refund", ("args", {"amount": 500}), call_id="1")
        assert await governor.is_waiting(call)
        [notification] = notified
        assert notification.gate.on_behalf_of == "lee"
        gw.decide(notification.gate.pending_id, "approve", approver_id="ana")
        assert (await governor.run(call, perform)).tools_own() == {"amount": 500}


def test_what_is_never_collected_is_forgotten():
    recent = Recent()
    for key in range(MAX_ENTRIES + 1):
        recent[key] = None
    assert list(recent) == list(range(1, MAX_ENTRIES + 1))


@pytest.mark.anyio
@pytest.mark.parametrize("status", ["failed", "succeeded"])
async def test_a_late_result_is_not_passed_on_uncut_after_a_persons_finding(status):
    now = [1_800_000_000_000]
    policy = Policy.parse("tools: { pay: { output: [id] } }\nrules: [{ effect: allow }]")

    async def perform(_):
        now[0] += 3_600_000
        [lost] = gw.executions(status="unknown")
        gw.reconcile(lost.execution_id, status)
        value = {"id": 1, "card": "4242"}
        return Ran(value, value)

    with Gatewright(policy, store="memory", clock=lambda: now[0]) as gw:
        governor = Governor(gw, {"agent": "support"})
        answer = await governor.run(governor.call(None, "pay", ("args", {})), perform)
    assert (answer.outcome.status, answer.is_tools_own) == (status, False)
