import agents
from agents import Runner, RunState, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from adapter_tests.shops import Shop, Turn
from gatewright.openai_agents import govern_tools, release_decided

agents.set_tracing_disabled(True)


def scripted(*turns):
    steps = [[function_call(n, a, call_id=i) for i, n, a in calls] for calls in turns]
    return ScriptedModel([*steps, [assistant_message("done")]])


def told(model):
    items = model.calls[-1].input if model.calls else []
    return [it["output"] for it in items if it.get("type") == "function_call_output"]


class Agent(Shop):
    def agent(self, model):
        tools = govern_tools(
            self.gw,
            map(function_tool, self.tools()),
            agent="support",
            conversation=lambda run: run.context["chat"],
        )
        return agents.Agent(name="Support", model=model, tools=tools)

    async def send(self, calls, after=None, conversation="chat-1"):
        return await self.turn(self.agent(scripted(calls)), "go", context={"chat": conversation})

    async def resume(self, state):
        agent = self.agent(scripted())
        state = await RunState.from_string(agent, state)
        await release_decided(state)
        return await self.turn(agent, state)

    async def forge(self, state):
        agent = self.agent(scripted())
        state = await RunState.from_string(agent, state)
        for interruption in state.get_interruptions():
            state.approve(interruption, always_approve=True)
        return await self.turn(agent, state)

    async def turn(self, agent, given, **options):
        result = await Runner.run(agent, given, **options)
        return Turn(result.to_state().to_string(), told(agent.model), bool(result.interruptions))
