import asyncio
import subprocess
import sys

import pytest

from adapter_tests.conftest import decide, refund, require, statuses

require("agents")

from agents import Agent, Runner, RunState, WebSearchTool, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from adapter_tests.shops import POLICY, ROOT, Shop
from adapter_tests.shops.openai_agents_shop import scripted, told
from gatewright import AsyncGatewright, GatewrightError, Policy
from gatewright.openai_agents import govern_tools, release_decided

pytestmark = pytest.mark.anyio
CALLER = {"agent": "support", "conversation": "chat-1"}


def ping() -> str:
    return "pong"


def sending(text):
    call = function_call("ping", {}, call_id="call_0").model_copy(update={"arguments": text})
    return ScriptedModel([[call], [assistant_message("done")]])


async def test_the_page(run_page):
    page = await run_page("openai-agents-python.md", model=scripted([refund(500)]))
    assert page["refunds"] == [("A", 500)]


def test_the_run_once_example():
    folder = ROOT / "examples/run-once"
    printed = subprocess.check_output([sys.executable, folder / "main.py"], encoding="utf-8")
    assert printed == (folder / "output.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(("text", "answer"), [("", "pong"), ('{"a":', "(invalid_arguments)")])
async def test_a_call_that_the_sdk_cannot_read_is_released_and_checked(gw, text, answer):
    tools = govern_tools(gw, [function_tool(ping)], **CALLER)
    agent = Agent(name="Support", model=sending(text), tools=tools)
    state = (await Runner.run(agent, "go")).to_state()
    assert await release_decided(state)
    assert not await release_decided((await Runner.run(agent, state)).to_state())
    assert answer in told(agent.model)[0]


async def test_a_call_with_no_arguments_can_wait_for_a_person(gw):
    await gw.set_policy(Policy.parse("rules: [{ effect: require_approval }]"))
    tools = govern_tools(gw, [function_tool(ping)], **CALLER)
    agent = Agent(name="Support", model=sending(""), tools=tools)
    state = (await Runner.run(agent, "go")).to_state()
    assert not await release_decided(state)
    await decide(gw)
    assert await release_decided(state)
    await Runner.run(agent, state)
    assert told(agent.model) == ["pong"]


async def test_an_agent_that_is_a_tool_pauses_its_caller(gw, tmp_path):
    shop = Shop(gw, tmp_path)
    tools = govern_tools(gw, map(function_tool, shop.tools()), **CALLER)
    clerk = Agent(name="Clerk", model=scripted([refund(500)]), tools=tools)
    model = scripted([("task_0", "clerk", {"input": "go"})])
    agent = Agent(name="Support", model=model, tools=[clerk.as_tool("clerk", "Refunds.")])
    saved = (await Runner.run(agent, "go")).to_state().to_string()
    await decide(gw)
    state = await RunState.from_string(agent, saved)
    assert await release_decided(state)
    await Runner.run(agent, state)
    assert shop.ledger == ["A 500"]


async def test_only_governed_calls_are_released():
    agent = Agent(
        name="Support", model=sending(""), tools=[function_tool(ping, needs_approval=True)]
    )
    result = await Runner.run(agent, "go")
    assert result.interruptions
    assert not await release_decided(result.to_state())


async def test_a_write_that_the_sdk_times_out_is_unknown():
    @function_tool(name_override="ping", timeout=0.01)
    async def hanging() -> str:
        await asyncio.Event().wait()

    # In memory nothing suspends before the tool does, so the time cannot run out earlier.
    async with AsyncGatewright(POLICY, store="memory") as gw:
        tools = govern_tools(gw, [hanging], **CALLER)
        await Runner.run(Agent(name="Support", model=sending("{}"), tools=tools), "go")
        assert await statuses(gw) == ["unknown"]


async def test_what_cannot_be_governed_is_refused(gw):
    refusals = {
        "no plain function tool": [WebSearchTool(), Agent(name="Clerk").as_tool("clerk", "Files.")],
        "say that in the policy": [function_tool(ping, needs_approval=True)],
        "governed already": govern_tools(gw, [function_tool(ping)], **CALLER),
    }
    for reason, tools in refusals.items():
        for tool in tools:
            with pytest.raises(GatewrightError, match=reason):
                govern_tools(gw, [tool], **CALLER)
    with pytest.raises(TypeError, match="'conversation'"):
        govern_tools(gw, [], agent="support")
