import asyncio
import json

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from adapter_tests.shops import Shop, Turn
from gatewright.langchain import GatewrightMiddleware


class Model(GenericFakeChatModel):
    def bind_tools(self, *_, **__):
        return self


def scripted(*turns):
    def calling(calls):
        return AIMessage("", tool_calls=[{"id": i, "name": n, "args": a} for i, n, a in calls])

    return Model(messages=iter([*map(calling, turns), "done"]))


class Agent(Shop):
    async def send(self, calls, after=None, conversation="chat-1"):
        return await self.turn(
            scripted(calls), {"messages": ["go"]}, {"configurable": {"thread_id": conversation}}
        )

    async def resume(self, state):
        return await self.turn(scripted(), None, json.loads(state)["config"])

    async def forge(self, state):
        state = json.loads(state)
        approvals = Command(resume=dict.fromkeys(state["interrupts"], "approve"))
        return await self.turn(scripted(), approvals, state["config"])

    async def turn(self, model, given, config):
        values, latest = await self.invoke(model, given, config)
        interrupts = [it.id for it in values.get("__interrupt__", ())]
        told = [it.text for it in values["messages"] if isinstance(it, ToolMessage)]
        state = json.dumps({"config": latest.config, "interrupts": interrupts})
        return Turn(state, told, bool(interrupts))

    def agent(self, model, saver):
        middleware = [GatewrightMiddleware(self.gw, agent="support")]
        return create_agent(model, self.tools(), middleware=middleware, checkpointer=saver)

    async def invoke(self, model, given, config):
        async with AsyncSqliteSaver.from_conn_string(str(self.folder / "graph.db")) as saver:
            agent = self.agent(model, saver)
            return await agent.ainvoke(given, config), await agent.aget_state(thread_of(config))


class Blocking(Agent):
    async def invoke(self, model, given, config):
        def invoke():
            with SqliteSaver.from_conn_string(str(self.folder / "graph.db")) as saver:
                agent = self.agent(model, saver)
                return agent.invoke(given, config), agent.get_state(thread_of(config))

        return await asyncio.to_thread(invoke)


def thread_of(config):
    return {"configurable": {"thread_id": config["configurable"]["thread_id"]}}
