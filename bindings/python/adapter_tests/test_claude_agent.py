"""The SDK's own program runs here, against a stand-in for the model on loopback."""

import pytest

from adapter_tests.conftest import decide, refund, require, statuses, told

require("claude_agent_sdk")

from adapter_tests.shops import POLICY
from adapter_tests.shops.claude_agent_shop import Agent
from adapter_tests.shops.messages_api import messages_api
from gatewright import Policy
from gatewright._adapters.phrases import BEHIND_ANOTHER, NOT_CHECKED
from gatewright.claude_agent import governing_hooks

pytestmark = pytest.mark.anyio


@pytest.fixture
def shop(gw, tmp_path):
    return Agent(gw, tmp_path)


def bash(command, id="call_0"):
    return (id, "Bash", {"command": command})


async def test_the_page(run_page, tmp_path, monkeypatch):
    call = ("call_0", "mcp__shop__refund", {"order": "A", "amount": 500})
    with messages_api(tmp_path, [call]) as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        page = await run_page("claude-agent-python.md")
    assert page["refunds"] == [("A", 500)]


async def test_of_parallel_calls_one_waits_and_the_later_ones_are_sent_back(shop, gw):
    amounts = {"A": 40, "B": 500, "C": 600}
    paused = await shop.send([refund(it, order, f"call_{order}") for order, it in amounts.items()])
    assert (paused.is_paused, shop.ledger) == (True, ["A 40"])
    await decide(gw)
    turn = await shop.resume(paused.state)
    assert (turn.is_paused, shop.ledger) == (False, ["A 40", "B 500"])
    assert BEHIND_ANOTHER in told(turn)


async def test_an_argument_that_is_left_out_is_doubted_until_a_schema_gives_its_default(shop, gw):
    call = ("call_0", "refund", {"order": "A"})
    assert "This call was refused" in told(await shop.send([call]))
    schema = {"properties": {"order": {}, "amount": {"default": 500}}}
    await gw.register_tool("mcp__shop__refund", schema)
    assert ((await shop.send([call])).is_paused, shop.ledger) == (True, [])


async def test_built_in_tools_succeed_fail_and_obey_the_sdks_own_rules(shop, gw, tmp_path):
    calls = [bash("touch made"), bash("false", "call_1"), bash("touch barred", "call_2")]
    await shop.turn([calls], None, "go", disallowed_tools=["Bash(touch barred)"])
    assert [(tmp_path / it).exists() for it in ("made", "barred")] == [True, False]
    assert [it.code for it in await gw.executions()] == [None, "tool_failed", "not_permitted"]


async def test_observe_mode_permits_nothing_that_the_agent_would_ask_about(shop, gw, tmp_path):
    await gw.set_policy(Policy.parse("{ mode: observe, rules: [] }", format="yaml"))
    calls = [bash("touch made"), bash("touch asked", "call_1")]
    await shop.turn(
        [calls], None, "go", allowed_tools=["Bash(touch made)"], permission_mode="default"
    )
    assert [(tmp_path / it).exists() for it in ("made", "asked")] == [True, False]
    assert [it.code for it in await gw.executions()] == [None, "not_permitted"]


async def test_a_built_in_tools_output_is_cut(shop, gw, tmp_path):
    tools = "tools:\n  Bash: { output: [stderr] }\n  Read: { output: [file.numLines] }\n"
    await gw.set_policy(Policy.parse(POLICY.read_text().replace("tools:\n", tools)))
    (tmp_path / "card").write_text("4242-4242")
    calls = [bash("cat card"), ("call_1", "Read", {"file_path": str(tmp_path / "card")})]
    turn = await shop.turn([calls], None, "go", tools=["Bash", "Read"])
    assert await statuses(gw) == ["succeeded", "succeeded"]
    assert "4242-4242" not in told(turn)


async def test_a_result_that_cannot_be_stored_does_not_go_on_uncut(gw):
    await gw.set_policy(Policy.parse("rules: [{ effect: allow }]"))
    hooks = governing_hooks(gw, agent="clerk")

    async def shown(id, stdout):
        hook = {"session_id": "s", "tool_use_id": id, "tool_name": "Bash", "tool_input": {}}
        for event in ("PreToolUse", "PostToolUse"):
            given = {**hook, "hook_event_name": event, "tool_response": {"stdout": stdout}}
            answer = await hooks[event][0].hooks[0](given)
        return answer["hookSpecificOutput"]

    huge = await shown("huge", "x" * (17 << 20))
    assert huge["updatedToolOutput"] == {"stdout": ""}
    assert "result_not_stored" in huge["additionalContext"]
    assert await shown("split", "half \ud83d") == {"hookEventName": "PostToolUse"}


async def test_a_subagents_call_runs_when_it_is_sent_again(shop, gw, tmp_path):
    def delegating(id):
        task = {"description": "Touch", "prompt": "Touch it.", "run_in_background": False}
        return [[(f"task_{id}", "Agent", task)], [bash("touch approved", f"call_{id}")]]

    first = await shop.turn(delegating(0), None, "go")
    assert (first.is_paused, (tmp_path / "approved").exists()) == (False, False)
    await decide(gw)
    await shop.turn(delegating(1), first.state, "again")
    assert (tmp_path / "approved").exists()
    assert [it.status for it in await gw.executions() if it.tool == "Bash"] == ["succeeded"]


async def test_a_store_that_fails_runs_nothing(shop, gw, caplog):
    await gw.close()
    turn = await shop.send([refund(40)])
    assert (NOT_CHECKED in told(turn), shop.ledger) == (True, [])
    assert "could not be checked" in caplog.text
