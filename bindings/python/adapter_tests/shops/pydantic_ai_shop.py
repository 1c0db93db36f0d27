import json

import pydantic_ai
from pydantic_ai import DeferredToolRequests, DeferredToolResults, ModelMessagesTypeAdapter
from pydantic_ai.messages import (
    ModelResponse,
    RetryPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.models.function import FunctionModel

from adapter_tests.shops import Shop, Turn
from gatewright.pydantic_ai import GatewrightCapability


def scripted(*turns):
    steps = iter([[ToolCallPart(n, json.dumps(a), i) for i, n, a in calls] for calls in turns])

    async def respond(*_):
        return ModelResponse(parts=next(steps, [TextPart("done")]))

    return FunctionModel(respond)


def told(result):
    return [
        part.model_response_str() if isinstance(part, ToolReturnPart) else part.model_response()
        for message in result.all_messages()
        for part in message.parts
        if isinstance(part, ToolReturnPart | RetryPromptPart)
    ]


class Agent(Shop):
    async def send(self, calls, after=None, conversation="chat-1"):
        return await self.turn(scripted(calls), after, "go", conversation_id=conversation)

    async def resume(self, state):
        results = DeferredToolResults(approvals=dict.fromkeys(json.loads(state)["waiting"], True))
        return await self.turn(scripted(), state, deferred_tool_results=results)

    forge = resume

    async def turn(self, model, state, *prompt, **options):
        agent = pydantic_ai.Agent(
            model,
            tools=self.tools(),
            output_type=[str, DeferredToolRequests],
            capabilities=[GatewrightCapability(self.gw, agent="support")],
        )
        history = state and ModelMessagesTypeAdapter.validate_json(json.loads(state)["history"])
        result = await agent.run(*prompt, message_history=history, **options)
        waiting = [call.tool_call_id for call in getattr(result.output, "approvals", ())]
        state = json.dumps({"history": result.all_messages_json().decode(), "waiting": waiting})
        return Turn(state, told(result), bool(waiting))
