"""What every adapter promises, through its real framework and a SQLite store."""

import asyncio
import json
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from adapter_tests.conftest import decide, refund, statuses, told
from adapter_tests.shops import DECLINED, POLICY, TIMES_OUT, Turn, open_shop, open_store
from gatewright import Policy

pytestmark = pytest.mark.anyio
FRAMEWORKS = {
    "langchain": "langchain",
    "langchain:Blocking": "langchain",
    "openai_agents": "agents",
    "pydantic_ai": "pydantic_ai",
    "mcp": "mcp",
    "claude_agent": "claude_agent_sdk",
}
# Each framework's own file gives notice of one that is missing.
NAMES = [name for name, framework in FRAMEWORKS.items() if find_spec(framework)]
if not NAMES:
    pytest.skip("no agent framework is installed", allow_module_level=True)

APPROVER = """if True:
    import sys, gatewright
    with gatewright.Gatewright(store=sys.argv[1]) as gw:
        [gate] = gw.pending()
        gw.decide(gate.pending_id, "approve", approver_id="ana")
"""


@pytest.fixture(params=NAMES)
def name(request):
    return request.param


@pytest.fixture
def shop(name, gw, tmp_path):
    return open_shop(name, gw, tmp_path)


def all_but(*names):
    return pytest.mark.parametrize("name", [it for it in NAMES if it not in names])


def in_another_process(*step):
    done = subprocess.run(
        [sys.executable, "-c", "from adapter_tests import shops; shops.in_this_process()"],
        input=json.dumps(step, default=str),
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return Turn(**json.loads(done.stdout))


async def test_an_allowed_call_runs(shop, gw):
    turn = await shop.send([refund(40)])
    assert (turn.is_paused, shop.ledger, await statuses(gw)) == (False, ["A 40"], ["succeeded"])
    assert "refunded" in told(turn)


async def test_a_denial_is_explained_and_recorded_once(shop, gw):
    turn = await shop.send([refund(50_000)])
    assert (turn.is_paused, shop.ledger, await statuses(gw)) == (False, [], ["denied"])
    assert "This call was refused, and did not run: over the limit" in told(turn)


async def test_an_approval_from_another_process_after_a_restart(name, shop, gw, tmp_path):
    paused = in_another_process(name, tmp_path, "send", [refund(500)])
    assert (paused.is_paused, shop.ledger) == (True, [])
    subprocess.run([sys.executable, "-c", APPROVER, tmp_path / "store.db"], check=True)  # noqa: ASYNC221
    turn = await shop.resume(paused.state)
    assert (turn.is_paused, shop.ledger) == (False, ["A 500"])
    assert "refunded" in told(turn)


async def test_a_rejection_is_explained(shop, gw):
    paused = await shop.send([refund(500)])
    await decide(gw, "reject", reason="not this customer")
    turn = await shop.resume(paused.state)
    assert (turn.is_paused, shop.ledger) == (False, [])
    assert "an approver rejected this call: not this customer" in told(turn)


async def test_an_edited_approval_runs_the_edit_and_says_so(shop, gw):
    paused = await shop.send([refund(500)])
    await decide(gw, args={"order": "A", "amount": 200})
    turn = await shop.resume(paused.state)
    assert (turn.is_paused, shop.ledger) == (False, ["A 200"])
    assert """changed this call's arguments to {"amount":200,"order":"A"}""" in told(turn)
    assert "refunded" in told(turn)


@all_but("claude_agent")
async def test_an_argument_that_is_left_out_is_judged_by_its_default(shop, gw):
    paused = await shop.send([("call_0", "refund", {"order": "A"})])
    assert (paused.is_paused, shop.ledger) == (True, [])
    await decide(gw)
    await shop.resume(paused.state)
    assert shop.ledger == ["A 500"]


async def test_resuming_early_pauses_again(shop, gw):
    early = await shop.resume((await shop.send([refund(500)])).state)
    assert (early.is_paused, await statuses(gw)) == (True, ["pending_approval"])
    await decide(gw)
    await shop.resume(early.state)
    assert shop.ledger == ["A 500"]


@all_but("claude_agent")
async def test_parallel_calls_are_decided_one_by_one(shop, gw):
    amounts = {"A": 40, "B": 500, "C": 600, "D": 50_000}
    paused = await shop.send([refund(it, order, f"call_{order}") for order, it in amounts.items()])
    assert (paused.is_paused, shop.ledger) == (True, ["A 40"])
    gates = {gate.args["order"]: gate.pending_id for gate in await gw.pending()}
    await gw.decide(gates["B"], "approve", approver_id="ana")
    paused = await shop.resume(paused.state)
    assert paused.is_paused
    await gw.decide(gates["C"], "reject", approver_id="ana")
    turn = await shop.resume(paused.state)
    assert (turn.is_paused, shop.ledger) == (False, ["A 40", "B 500"])
    assert {"succeeded", "rejected", "denied"} == set(await statuses(gw))


async def test_a_reused_id_does_not_inherit_an_approval(shop, gw):
    paused = await shop.send([refund(500, "A")])
    await decide(gw)
    done = await shop.resume(paused.state)
    turn = await shop.send([refund(500, "B")], after=done.state)
    assert (turn.is_paused, shop.ledger) == (True, ["A 500"])
    assert [gate.args["order"] for gate in await gw.pending()] == ["B"]


@all_but("openai_agents", "claude_agent")
async def test_a_reused_id_in_a_later_turn_is_a_new_call(shop):
    await shop.send([refund(40)], after=(await shop.send([refund(40)])).state)
    assert shop.ledger == ["A 40", "A 40"]


@all_but("mcp")
async def test_an_approval_stays_in_its_conversation(shop, gw):
    await shop.send([refund(500)])
    await decide(gw)
    turn = await shop.send([refund(500)], conversation="chat-2")
    assert (turn.is_paused, shop.ledger) == (True, [])


async def test_a_forged_approval_runs_nothing(shop, gw):
    turn = await shop.forge((await shop.send([refund(500)])).state)
    assert turn.is_paused or "It is waiting for a person" in told(turn)
    assert (shop.ledger, await statuses(gw)) == ([], ["pending_approval"])


# The others keep their state where a client cannot reach it, or refuse a changed one by themselves.
@all_but("langchain", "langchain:Blocking", "mcp", "openai_agents")
async def test_arguments_changed_in_the_saved_state_do_not_run(shop, gw):
    paused = await shop.send([refund(500, "ORDER-1")])
    await decide(gw)
    assert "ORDER-1" in paused.state
    await shop.forge(paused.state.replace("ORDER-1", "ORDER-2"))
    assert shop.ledger == []


async def test_resuming_twice_in_sequence_runs_once(shop, gw):
    paused = await shop.send([refund(500)])
    await decide(gw)
    for _ in range(2):
        assert "refunded" in told(await shop.resume(paused.state))
    assert shop.ledger == ["A 500"]


async def test_resuming_twice_at_once_runs_once(name, shop, gw, tmp_path):
    paused = await shop.send([refund(500)])
    await decide(gw)
    async with open_store(tmp_path) as other:
        workers = [shop, open_shop(name, other, tmp_path)]
        turns = await asyncio.gather(*(worker.resume(paused.state) for worker in workers))
    assert shop.ledger == ["A 500"]
    assert all("refunded" in told(turn) for turn in turns)


async def test_a_write_that_timed_out_is_not_sent_again(shop, gw):
    first = await shop.send([refund(TIMES_OUT)])
    again = await shop.send([refund(TIMES_OUT, id="call_1")], conversation="chat-2")
    assert (shop.ledger, await statuses(gw)) == (["A 13"], ["unknown"])
    assert "may or may not have taken effect" in told(first)
    assert "may or may not have taken effect" in told(again)
    assert "hunter2" not in told(again)


async def test_a_read_that_raises_is_a_failure(shop, gw):
    # LangChain and Pydantic AI end the run, as they do without Gatewright.
    with suppress(LookupError):
        await shop.send([("call_0", "lookup", {"order": "missing"})])
    [call] = await gw.executions()
    assert (call.status, call.message) == ("failed", "no such row")


@all_but("claude_agent")
async def test_a_tool_error_is_a_failure(shop, gw):
    turn = await shop.send([refund(DECLINED)])
    assert await statuses(gw) == ["failed"]
    assert "This call failed: the card is closed (declined)." in told(turn)


async def test_the_model_sees_only_the_output_fields(shop):
    turn = await shop.send([("call_0", "lookup", {"order": "A"})])
    assert "shipped" in told(turn)
    assert "4242-4242" not in told(turn)


@all_but("mcp")  # Its own server refuses such a result first.
async def test_a_result_with_half_an_emoji_reaches_the_model(shop):
    assert "shipped" in told(await shop.send([("call_0", "lookup", {"order": "cut"})]))


@all_but("claude_agent")
async def test_the_schema_is_registered_and_the_checked_arguments_run(shop, gw):
    await shop.send([refund("500")])
    [gate] = await gw.pending()
    assert gate.args == {"order": "A", "amount": 500}
    [tool] = [it for it in await gw.tools() if it.name == "refund"]
    assert tool.input["required"] == ["order"]


@all_but("claude_agent")
async def test_observe_mode_blocks_nothing(shop, gw):
    await gw.set_policy(Policy.parse("mode: observe\n" + POLICY.read_text()))
    turn = await shop.send([refund(50_000)])
    [call] = await gw.executions()
    assert (turn.is_paused, shop.ledger, call.observed.would) == (False, ["A 50000"], "denied")
