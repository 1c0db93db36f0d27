"""Governs the tools of a LangChain agent, or of a LangGraph `ToolNode`."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool, Tool
from langchain_core.tracers.context import register_configure_hook
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt
from pydantic import ValidationError
from typing_extensions import Unpack

from gatewright._adapters import (
    AdapterOptions,
    Answer,
    AnyGatewright,
    Call,
    Governor,
    Ran,
    json_of,
    paused,
)
from gatewright._blocking import finish
from gatewright._errors import ToolError

__all__ = ["GatewrightMiddleware"]

Result = ToolMessage | Command[Any]
Handler = Callable[[ToolCallRequest], Awaitable[Result]]


class GatewrightMiddleware(AgentMiddleware[Any, Any]):
    """Checks each tool call, and interrupts the graph while one waits for a person.

    Put it last among the middleware. Resume with `agent.invoke(None, config)`. An option that is a
    function gets the `ToolRuntime`, and the conversation is the `thread_id` unless one is given.
    """

    def __init__(self, gw: AnyGatewright, **options: Unpack[AdapterOptions]) -> None:
        self._gw, self._options = gw, options
        self._governor = Governor(gw, options)

    @cached_property
    def _blocking_governor(self) -> Governor:
        return Governor(self._gw, self._options, is_blocking=True)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]
    ) -> Result:
        async def at_once(request: ToolCallRequest) -> Result:
            return handler(request)

        return finish(_govern(self._blocking_governor, request, at_once))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Result:
        return await _govern(self._governor, request, handler)


async def _govern(governor: Governor, request: ToolCallRequest, handler: Handler) -> Result:
    if request.tool is not None:
        await governor.register(request.tool_call["name"], _schema_of(request.tool))
    call = _call_of(governor, request)

    async def perform(args: dict[str, Any]) -> Ran:
        return await _run(request.override(tool_call={**request.tool_call, "args": args}), handler)

    # Whatever value the graph is resumed with, it is the store that is asked.
    while (answer := await governor.run(call, perform)).outcome.status == "pending_approval":
        interrupt({"tool": call.tool, **answer.outcome.to_dict()})
    return _result_of(answer, request)


def _schema_of(tool: BaseTool) -> object:
    """The schema that the model is shown."""
    if isinstance(tool, Tool) and not tool.args_schema:
        return convert_to_openai_function(tool)["parameters"]
    schema: Any = tool.tool_call_schema
    if not isinstance(schema, dict):
        schema = getattr(schema, "model_json_schema", schema.schema)()
    return {name: it for name, it in schema.items() if name != "description"}


def _call_of(governor: Governor, request: ToolCallRequest) -> Call:
    thread = request.runtime.config.get("configurable", {}).get("thread_id")
    state = request.state
    if not isinstance(state, list):
        state = state.get("messages") if isinstance(state, dict) else getattr(state, "messages", ())
    turn = next((it.id for it in reversed(state or ()) if isinstance(it, AIMessage)), None)
    return governor.call(
        request.runtime,
        request.tool_call["name"],
        ("args", request.tool_call["args"]),
        conversation=None if thread is None else str(thread),
        # With neither, the id could be that of anyone's call.
        call_id=None if thread is None and turn is None else request.tool_call["id"],
        turn=turn,
    )


class _Witness(BaseCallbackHandler):
    """Sees a tool's exception, which a `ToolNode` may turn into a message like any other error."""

    run_inline = True
    ignore_llm = ignore_chain = ignore_chat_model = ignore_retriever = True
    error: BaseException | None = None

    def on_tool_end(self, output: Any, **_: Any) -> None:
        self.error = None

    def on_tool_error(self, error: BaseException, **_: Any) -> None:
        self.error = error


_WITNESS: ContextVar[_Witness | None] = ContextVar("gatewright_witness", default=None)
register_configure_hook(_WITNESS, inheritable=False)


async def _run(request: ToolCallRequest, handler: Handler) -> Ran:
    witness = _Witness()
    previous = _WITNESS.set(witness)
    result: Result | ParentCommand
    try:
        result = await handler(request)
    except ParentCommand as handoff:
        result = handoff
    except GraphBubbleUp as pause:
        return paused(pause)
    finally:
        _WITNESS.reset(previous)
    message = _message_in(result, request)
    if message is None or message.status != "error":
        return Ran(result, json_of(message and message.content))
    error = witness.error
    if isinstance(error, ToolError):
        raise error
    if not isinstance(error, Exception) or _is_about_arguments(error, request.tool):
        error = ToolError("tool_failed", message.text)
    return Ran(result, error=error)


def _is_about_arguments(error: Exception, tool: BaseTool | None) -> bool:
    """The tool's own code may raise a `ValidationError` too, after it has had its effect."""
    if tool is None or not isinstance(error, ValidationError):
        return False
    schema = tool.get_input_schema()
    return error.title == (getattr(schema, "model_config", {}).get("title") or schema.__name__)


def _message_in(result: object, request: ToolCallRequest) -> ToolMessage | None:
    """The answer to a call, which may be inside a `Command` or a list."""
    if isinstance(result, ToolMessage):
        return result if result.tool_call_id == request.tool_call["id"] else None
    if isinstance(result, ParentCommand):
        result = result.args[0]
    if isinstance(result, Command):
        result = result.update.get("messages") if isinstance(result.update, dict) else result.update
    found = (_message_in(it, request) for it in (result if isinstance(result, list) else ()))
    return next(filter(None, found), None)


def _result_of(answer: Answer, request: ToolCallRequest) -> Result:
    if not answer.is_tools_own:
        if message := _message_in(answer.ran and answer.ran.output, request):
            # The artifact and the rest of a `Command` stay, since the model sees neither.
            message.content = answer.text
        elif answer.ran is None or answer.is_error:
            call = request.tool_call
            status = "error" if answer.is_error else "success"
            return ToolMessage(
                answer.text, name=call["name"], tool_call_id=call["id"], status=status
            )
    result: Result = answer.tools_own()
    return result
