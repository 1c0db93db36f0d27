import asyncio
from datetime import date
from decimal import Decimal

import pytest

from adapter_tests.conftest import decide, refund, require, statuses

require("pydantic_ai")

from pydantic import BaseModel
from pydantic_ai import Agent, DeferredToolRequests, FunctionToolset, ModelRetry, Tool, ToolReturn

from adapter_tests.shops.pydantic_ai_shop import scripted, told
from gatewright.pydantic_ai import GatewrightCapability, govern_toolset

pytestmark = pytest.mark.anyio


def agent_of(gw, tool, *calls):
    capabilities = [GatewrightCapability(gw, agent="support")]
    output_type = [str, DeferredToolRequests]
    return Agent(scripted(calls), tools=[tool], output_type=output_type, capabilities=capabilities)


async def resume(agent, paused, **options):
    results = paused.output.build_results(approve_all=True)
    history = paused.all_messages()
    return await agent.run(message_history=history, deferred_tool_results=results, **options)


async def test_the_page(run_page):
    page = await run_page("pydantic-ai.md", model=scripted([refund(500)]))
    assert page["refunds"] == [("A", 500)]


async def test_a_toolset_is_governed_and_gets_its_types_back(gw):
    class Refund(BaseModel):
        amount: Decimal
        on: date

    ran = []

    def refund(request: Refund) -> None:
        ran.append(request)

    toolset = govern_toolset(gw, FunctionToolset([refund]), agent="support")
    model = scripted([("call_0", "refund", {"amount": "5.00", "on": "2026-01-02"})])
    await Agent(model, toolsets=[toolset]).run("go")
    assert ran == [Refund(amount=Decimal("5.00"), on=date(2026, 1, 2))]
    assert await statuses(gw) == ["succeeded"]


async def test_the_user_of_a_run_is_the_person_and_metadata_outlives_an_edit(gw):
    def refunding(order: str, amount: int) -> ToolReturn:
        return ToolReturn("sent", metadata=amount)

    agent = agent_of(gw, Tool(refunding, name="refund"), refund(500))
    paused = await agent.run("go", user_id="lee")
    assert [gate.on_behalf_of for gate in await gw.pending()] == ["lee"]
    await decide(gw, args={"order": "A", "amount": 200})
    [part] = (await resume(agent, paused, user_id="lee")).all_messages()[-2].parts
    assert (part.content.splitlines()[-1], part.metadata) == ("sent", 200)


async def test_an_edit_goes_through_the_tools_own_validator(gw):
    def refunding(order: str, amount: int) -> None:
        pytest.fail("it ran")

    def whole_hundreds(ctx, order, amount):
        if amount % 100:
            raise ModelRetry("only whole hundreds")

    agent = agent_of(gw, Tool(refunding, name="refund", args_validator=whole_hundreds), refund(500))
    paused = await agent.run("go")
    await decide(gw, args={"order": "A", "amount": 250})
    assert "This call failed: only whole hundreds" in told(await resume(agent, paused))[0]


async def test_a_retry_that_the_tool_asks_for_is_a_failure(gw):
    def ping() -> None:
        raise ModelRetry("try another host")

    result = await agent_of(gw, ping, ("call_0", "ping", {})).run("go")
    assert "try another host" in told(result)[0]
    assert await statuses(gw) == ["failed"]


async def test_a_write_that_the_framework_times_out_is_unknown(gw):
    async def ping() -> None:
        await asyncio.Event().wait()

    result = await agent_of(gw, Tool(ping, timeout=0.01), ("call_0", "ping", {})).run("go")
    assert "may or may not have taken effect" in told(result)[0]
    assert await statuses(gw) == ["unknown"]
