"""One approval, and a queue that delivers the job twice: python examples/run-once/main.py

It needs the `openai-agents` extra, and no network or key: the model is scripted.
"""

import asyncio
from pathlib import Path

from agents import Agent, Runner, RunState, Tool, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

from gatewright import AsyncGatewright
from gatewright.openai_agents import govern_tools, release_decided

refunds: list[int] = []


def refund(order: str, amount: int) -> str:
    """Refunds an order."""
    refunds.append(amount)
    print(f"  the bank pays {amount} for order {order}")
    return "refunded"


def support_agent(tools: list[Tool]) -> Agent:
    """Its model asks for one refund, and then answers each of two workers."""
    call = function_call("refund", {"order": "A", "amount": 500}, call_id="call_0")
    model = ScriptedModel([[call], [assistant_message("Done.")], [assistant_message("Done.")]])
    return Agent(name="Support", model=model, tools=tools)


async def deliver_twice(agent: Agent, job: str) -> None:
    refunds.clear()
    for worker in (1, 2):
        print(f"  worker {worker} resumes the saved run")
        await Runner.run(agent, await RunState.from_string(agent, job))
    print(f"  paid in all: {sum(refunds)}")


async def without_gatewright() -> None:
    agent = support_agent([function_tool(refund, needs_approval=True)])
    paused = await Runner.run(agent, "Refund order A.")
    state = paused.to_state()
    state.approve(paused.interruptions[0])
    print("  ana approves a refund of 500")
    await deliver_twice(agent, state.to_string())


async def with_gatewright() -> None:
    async with AsyncGatewright(Path(__file__).with_name("policy.yaml"), store="memory") as gw:
        tools = govern_tools(gw, [function_tool(refund)], agent="support", conversation="chat-1")
        agent = support_agent(tools)
        paused = await Runner.run(agent, "Refund order A.")
        [gate] = await gw.pending()
        await gw.decide(gate.pending_id, "approve", approver_id="ana")
        print("  ana approves a refund of 500")
        state = paused.to_state()
        await release_decided(state)
        await deliver_twice(agent, state.to_string())


set_tracing_disabled(True)
print("Without Gatewright")
asyncio.run(without_gatewright())
print("With Gatewright")
asyncio.run(with_gatewright())
