"""Governs the function tools of an OpenAI Agents SDK agent."""

import json
from collections.abc import Iterable
from copy import copy
from typing import Any

from agents import FunctionTool, ModelBehaviorError, RunContextWrapper, RunState, Tool
from agents.tool import (
    maybe_invoke_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext
from typing_extensions import Unpack

from gatewright._adapters import AdapterOptions, AnyGatewright, Call, Governor, Ran, json_of
from gatewright._errors import GatewrightError, ToolError
from gatewright._native import canonicalize
from gatewright._record import Payload

__all__ = ["govern_tools", "release_decided"]


def govern_tools(
    gw: AnyGatewright, tools: Iterable[FunctionTool], **options: Unpack[AdapterOptions]
) -> list[Tool]:
    """Copies of `tools` whose calls are checked. One that waits for a person interrupts the run.

    Give the saved `RunState` to `release_decided`, and run it. `conversation` is required. An
    option that is a function gets the `RunContextWrapper`.
    """
    governor = Governor(gw, options)
    if "conversation" not in options:
        raise TypeError("missing the keyword argument 'conversation'")
    return [_Governed(governor, tool).as_tool() for tool in tools]


async def release_decided(state: RunState[Any, Any]) -> bool:
    """Lets each governed call of a paused run go on, unless it still waits for a person.

    This approves nothing: when `state` is run, the store says which of them run, and the model is
    told of the others. Returns whether there was such a call.
    """
    is_released = False
    for call in state.get_interruptions():
        tools = filter(None, map(_Governed.behind, call.agent.tools))
        governed = next((it for it in tools if it.name == call.qualified_name), None)
        if governed is None or state._context is None or call.call_id is None:
            continue
        if not await governed.is_waiting(state._context, _payload_of(call.arguments), call.call_id):
            state.approve(call)
            is_released = True
    return is_released


class _Governed:
    def __init__(self, governor: Governor, tool: FunctionTool) -> None:
        if not isinstance(tool, FunctionTool) or tool._is_agent_tool:
            name = getattr(tool, "name", tool)
            message = f"{name!r} is no plain function tool; of an agent, govern its own tools"
            raise GatewrightError("invalid_request", message)
        if self.behind(tool):
            raise GatewrightError("invalid_request", f"{tool.name!r} is governed already")
        if tool.needs_approval:
            message = f"{tool.name!r} has `needs_approval`; say that in the policy instead"
            raise GatewrightError("invalid_request", message)
        self.name = tool.qualified_name
        self._governor = governor
        self._tool = tool
        self._schema = _relaxed(tool.params_json_schema)
        # The SDK would turn an exception into text, and a write that timed out into a success.
        self._raising = set_function_tool_failure_error_function(copy(tool), None)

    @staticmethod
    def behind(tool: Tool) -> "_Governed | None":
        owner = getattr(getattr(tool, "on_invoke_tool", None), "__self__", None)
        return owner if isinstance(owner, _Governed) else None

    def as_tool(self) -> FunctionTool:
        governed = copy(self._tool)
        governed.needs_approval = self._needs_approval
        governed.on_invoke_tool = self._invoke
        # A refusal would not fit the output's schema. The tool still checks its own results.
        governed.output_json_schema = governed._output_type_adapter = None
        return governed

    async def _call(self, context: RunContextWrapper[Any], payload: Payload, call_id: str) -> Call:
        await self._governor.register(self.name, self._schema)
        return self._governor.call(context, self.name, payload, call_id=call_id)

    async def is_waiting(
        self, context: RunContextWrapper[Any], payload: Payload, call_id: str
    ) -> bool:
        return await self._governor.is_waiting(await self._call(context, payload, call_id))

    async def _needs_approval(
        self, context: RunContextWrapper[Any], args: dict[str, Any], call_id: str
    ) -> bool:
        return await self.is_waiting(context, ("args", args), call_id)

    async def _invoke(self, context: ToolContext[Any], text: str) -> object:
        async def perform(args: object) -> Ran:
            context.tool_arguments = canonicalize(args)
            try:
                output = await self._raising.on_invoke_tool(context, context.tool_arguments)
            except ModelBehaviorError as error:
                if error.message.startswith(f"Invalid JSON input for tool {context.tool_name}"):
                    raise ToolError("invalid_arguments", error.message) from error
                raise
            value = json_of(output)
            return Ran(
                output if self._tool.output_json_schema is None else json.dumps(value), value
            )

        call = await self._call(context, _payload_of(text), context.tool_call_id)
        answer = await self._governor.run(call, perform)
        try:
            return answer.tools_own() if answer.is_tools_own else answer.text
        except Exception as error:
            handled = await maybe_invoke_function_tool_failure_error_function(
                function_tool=self._tool, context=context, error=error
            )
            if handled is None:
                raise
            return handled


def _payload_of(text: str | None) -> Payload:
    """Reads arguments as the SDK does for `needs_approval`, so that both name one execution."""
    try:
        return ("args", json.loads((text or "").strip() or "{}"))
    except ValueError:
        return ("args_json", text)


def _relaxed(schema: Any) -> Any:
    """A strict schema calls every field required, though the tool has defaults for some."""
    if isinstance(schema, list):
        return [_relaxed(it) for it in schema]
    if not isinstance(schema, dict):
        return schema
    relaxed = {name: _relaxed(it) for name, it in schema.items()}
    match schema:
        case {"required": list(required), "properties": dict(fields)}:
            relaxed["required"] = [name for name in required if not _is_optional(fields.get(name))]
    return relaxed


def _is_optional(field: object) -> bool:
    match field:
        case {"default": _} | {"type": "null"}:
            return True
        case {"anyOf": list(choices)}:
            return any(map(_is_optional, choices))
    return False
