from typing import Annotated

import pytest

from adapter_tests.conftest import decide, refund, require, statuses

require("langchain")

from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolCallId, Tool, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt

from adapter_tests.shops import TIMES_OUT, Shop
from adapter_tests.shops.langchain_shop import scripted
from gatewright.langchain import GatewrightMiddleware

pytestmark = pytest.mark.anyio
THREAD = {"configurable": {"thread_id": "chat-1"}}
GO = {"messages": ["go"]}


def agent_of(gw, function, *calls, saver=True):
    middleware = [GatewrightMiddleware(gw, agent="support")]
    checkpointer = InMemorySaver() if saver else None
    return create_agent(
        scripted(calls), [function], middleware=middleware, checkpointer=checkpointer
    )


def answers(state):
    return [it for it in state["messages"] if isinstance(it, ToolMessage)]


async def test_the_page(run_page):
    page = await run_page("langchain.md", model=scripted([refund(500)]))
    assert page["refunds"] == [("A", 500)]


async def test_a_tool_node_that_handles_errors_does_not_hide_a_timeout(gw, tmp_path):
    shop, governed = Shop(gw, tmp_path), GatewrightMiddleware(gw, agent="support")
    node = ToolNode(shop.tools(), handle_tool_errors=True, awrap_tool_call=governed.awrap_tool_call)
    graph = StateGraph(MessagesState).add_node("tools", node).add_edge(START, "tools")
    graph = graph.compile(InMemorySaver())
    calls = [refund(TIMES_OUT), refund(40, "B", "call_1"), refund(500, "C", "call_2")]
    await graph.ainvoke({"messages": [scripted(calls).invoke("go")]}, THREAD)
    await decide(gw)
    # The node starts all three calls again.
    timed_out, *_ = answers(await graph.ainvoke(None, THREAD))
    assert sorted(shop.ledger) == ["A 13", "B 40", "C 500"]
    assert timed_out.text.startswith("This call may or may not have taken effect.")


async def test_an_error_that_the_tool_means_is_a_failure(gw):
    @tool
    def close(account: str) -> str:
        """Closes an account."""
        raise ToolException("it is closed already")

    close.handle_tool_error = True
    state = await agent_of(gw, close, ("call_0", "close", {"account": "A"})).ainvoke(GO, THREAD)
    assert [it.text for it in answers(state)] == ["it is closed already"]
    assert await statuses(gw) == ["failed"]


async def test_injected_arguments_commands_and_artifacts_outlive_an_edit(gw):
    @tool("refund")
    def refunding(
        order: str, amount: int, runtime: ToolRuntime, id: Annotated[str, InjectedToolCallId]
    ):
        """Refunds an order."""
        message = ToolMessage(f"sent {amount}", tool_call_id=id, artifact=runtime.tool_call_id)
        return Command(update={"messages": [message]})

    agent = agent_of(gw, refunding, refund(500))
    await agent.ainvoke(GO, THREAD)
    await decide(gw, args={"order": "A", "amount": 200})
    [message] = answers(await agent.ainvoke(None, THREAD))
    assert message.text.endswith('{"amount":200,"order":"A"}.\nsent 200')
    assert message.artifact == "call_0"


async def test_a_handoff_outlives_an_edit(gw):
    @tool("refund")
    def handing_off(order: str, amount: int, runtime: ToolRuntime):
        """Has a clerk refund an order."""
        message = ToolMessage("handed off", tool_call_id=runtime.tool_call_id)
        return Command(graph=Command.PARENT, goto="clerk", update={"messages": [message]})

    graph = StateGraph(MessagesState).add_edge(START, "support")
    graph.add_node("support", agent_of(gw, handing_off, refund(500), saver=False))
    graph = graph.add_node("clerk", lambda _: {"messages": ["on it"]}).compile(InMemorySaver())
    await graph.ainvoke(GO, THREAD)
    await decide(gw, args={"order": "A", "amount": 200})
    *_, answer, clerk = (await graph.ainvoke(None, THREAD))["messages"]
    assert (answer.text.startswith("An approver changed"), clerk.text) == (True, "on it")


async def test_a_tool_may_interrupt_by_itself(gw):
    def ask(question: str) -> str:
        """Asks the user."""
        return interrupt(question)

    agent = agent_of(gw, ask, ("call_0", "ask", {"question": "which?"}))
    assert (await agent.ainvoke(GO, THREAD))["__interrupt__"][0].value == "which?"
    [message] = answers(await agent.ainvoke(Command(resume="that one"), THREAD))
    assert (message.text, await statuses(gw)) == ("that one", ["failed", "succeeded"])


async def test_a_tool_with_no_schema_and_an_agent_with_no_thread(gw):
    shout = Tool("shout", str.upper, "Shouts.")
    agent = agent_of(gw, shout, ("call_0", "shout", {"__arg1": "hi"}), saver=False)
    assert [it.text for it in answers(await agent.ainvoke(GO))] == ["HI"]
