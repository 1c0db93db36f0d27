"""Times what each Python adapter adds to an allowed call. Run it on a release build:

    pip install --group frameworks && python bench/adapters.py

Each figure is a scripted run with one tool call, less the same run without Gatewright. The Claude
Agent SDK runs its tools in another process, so only its hooks are timed, without their transport.
"""

import asyncio
import platform
from collections.abc import Awaitable, Callable
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import agents
import pydantic_ai
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from mcp.server.mcpserver import MCPServer
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from gatewright import AsyncGatewright, Policy
from gatewright.claude_agent import governing_hooks
from gatewright.langchain import GatewrightMiddleware
from gatewright.mcp import govern_server
from gatewright.openai_agents import govern_tools
from gatewright.pydantic_ai import GatewrightCapability

POLICY = Policy.parse("""
rules:
  - { tool: refund, when: { args.amount: { gt: 100 } }, effect: require_approval }
  - { tool: refund, effect: allow }
""")
ARGS = {"order": "A", "amount": 40}
WARM_UP_ROUNDS = 10
ROUNDS = 201
CALL_IDS = (f"call_{number}" for number in count())

Run = Callable[[], Awaitable[object]]


async def refund(order: str, amount: int) -> dict[str, int]:
    """Refunds an order."""
    return {"refunded": amount}


def langchain(gw: AsyncGatewright | None) -> Run:
    class Model(GenericFakeChatModel):
        def bind_tools(self, *_: Any, **__: Any) -> Any:
            return self

    def script(id: str) -> list[AIMessage]:
        call = {"id": id, "name": "refund", "args": ARGS}
        return [AIMessage("", tool_calls=[call]), AIMessage("done")]

    model = Model(messages=(message for id in CALL_IDS for message in script(id)))
    middleware = [GatewrightMiddleware(gw, agent="support")] if gw else []
    agent = create_agent(model, [refund], middleware=middleware)
    return lambda: agent.ainvoke({"messages": [{"role": "user", "content": "go"}]})


def openai_agents(gw: AsyncGatewright | None) -> Run:
    tool = agents.function_tool(refund)
    tools = govern_tools(gw, [tool], agent="support", conversation="chat") if gw else [tool]
    agent = agents.Agent(name="Support", tools=list(tools))

    def run() -> Awaitable[object]:
        call = function_call("refund", ARGS, call_id=next(CALL_IDS))
        model = ScriptedModel([[call], [assistant_message("done")]])
        config = agents.RunConfig(model=model, tracing_disabled=True)
        return agents.Runner.run(agent, "go", run_config=config)

    return run


def pydantic(gw: AsyncGatewright | None) -> Run:
    async def respond(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
        part = ToolCallPart("refund", ARGS) if len(messages) == 1 else TextPart("done")
        return ModelResponse(parts=[part])

    capabilities = [GatewrightCapability(gw, agent="support")] if gw else []
    agent = pydantic_ai.Agent(FunctionModel(respond), tools=[refund], capabilities=capabilities)
    return lambda: agent.run("go")


def mcp(gw: AsyncGatewright | None) -> Run:
    server: MCPServer[None] = MCPServer("shop", log_level=None)
    server.add_tool(refund)
    if gw:
        govern_server(gw, server, agent="support")
    return lambda: server.call_tool("refund", ARGS)


def claude_agent(gw: AsyncGatewright | None) -> Run:
    hooks: Any = governing_hooks(gw, agent="support") if gw else {}

    async def run() -> None:
        call = {"tool_name": "refund", "tool_input": ARGS, "tool_use_id": next(CALL_IDS)}
        fields = {**call, "session_id": "chat", "tool_response": "sent", "tool_calls": [call]}
        for event in ("PreToolUse", "PostToolUse", "PostToolBatch"):
            for matcher in hooks.get(event, ()):
                await matcher.hooks[0]({**fields, "hook_event_name": event})

    return run


async def microseconds(run: Run) -> float:
    start = perf_counter()
    await run()
    return (perf_counter() - start) * 1e6


async def compare(label: str, build: Callable[[AsyncGatewright | None], Run], file: Path) -> None:
    async with (
        AsyncGatewright(POLICY, store="memory") as in_memory,
        AsyncGatewright(POLICY, store=file) as on_disk,
    ):
        runs = [build(None), build(in_memory), build(on_disk)]
        rounds = [[await microseconds(run) for run in runs] for _ in range(WARM_UP_ROUNDS + ROUNDS)]
        for gw in (in_memory, on_disk):
            if len(await gw.executions(status="succeeded", limit=len(rounds))) != len(rounds):
                raise SystemExit(f"with {label}, not every call went through Gatewright")
    figures = [(bare, a - bare, b - bare) for bare, a, b in rounds[WARM_UP_ROUNDS:]]
    print(f"{label:<20}" + "".join(f"{median(it):>16.0f}" for it in zip(*figures, strict=True)))


async def main() -> None:
    print(f"Python {platform.python_version()}; µs, medians of {ROUNDS} interleaved rounds")
    print(f"{'':<20}{'run alone':>16}{'added, memory':>16}{'added, SQLite':>16}")
    adapters = {
        "LangChain": langchain,
        "OpenAI Agents": openai_agents,
        "Pydantic AI": pydantic,
        "MCP": mcp,
        "Claude Agent hooks": claude_agent,
    }
    for label, build in adapters.items():
        with TemporaryDirectory() as folder:
            await compare(label, build, Path(folder) / "store.db")


if __name__ == "__main__":
    asyncio.run(main())
