"""Governs the tools of an MCP server."""

from contextlib import suppress
from functools import partial
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError as ReportedError
from mcp.server.mcpserver.exceptions import UnexpectedToolError
from mcp.server.mcpserver.tools import Tool
from mcp.types import CallToolResult, InputRequiredResult, TextContent, ToolAnnotations
from mcp.types import Tool as ListedTool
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
from gatewright._adapters.phrases import ASK_FOR_STATUS, NO_SUCH_CALL, STATUS_DESCRIPTION
from gatewright._errors import GatewrightError, ToolError
from gatewright.types import _Engine

__all__ = ["govern_server"]

STATUS_TOOL = "get_execution_status"
Result = CallToolResult | InputRequiredResult


def govern_server(
    gw: AnyGatewright, server: MCPServer[Any], **options: Unpack[AdapterOptions]
) -> None:
    """Checks every tool call of a server, and adds the tool `get_execution_status`.

    A call that waits for a person is answered at once. After approval, it runs when the client asks
    for its status or sends it again. An option that is a function gets the `Context`.
    """
    if server._tool_manager.get_tool(STATUS_TOOL) is not None:
        message = f"the server is governed already, or has a {STATUS_TOOL!r} of its own"
        raise GatewrightError("invalid_request", message)
    governed = _Governed(Governor(gw, options), server)
    # Middleware would see a tool's exception only as text, like an error that the tool meant.
    vars(server).update(call_tool=governed.call_tool, list_tools=governed.list_tools)
    server.add_tool(
        governed.status,
        name=STATUS_TOOL,
        description=STATUS_DESCRIPTION,
        annotations=ToolAnnotations(idempotent_hint=True),
    )


class _Governed:
    def __init__(self, governor: Governor, server: MCPServer[Any]) -> None:
        self._governor = governor
        self._find_tool = server._tool_manager.get_tool
        self._list_tools = server.list_tools
        self._call_tool = server.call_tool

    async def list_tools(self) -> list[ListedTool]:
        """A client holds a result to its schema, but the policy's `output` may leave fields out."""
        return [
            tool.model_copy(update={"output_schema": _all_optional(tool.output_schema)})
            for tool in await self._list_tools()
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> Result:
        if name == STATUS_TOOL:
            return await self._call_tool(name, arguments, context)
        tool = await self._registered(name)
        # The server reads JSON out of some text arguments. That must come before the check.
        call = self._call(name, tool.fn_metadata.pre_parse_json(arguments), context)
        answer = await self._governor.run(call, partial(self._run, name, context))
        result: Result = _result_of(answer, has_schema=tool.output_schema is not None)
        return result

    async def status(self, execution_id: str, context: Context[Any, Any]) -> CallToolResult:
        name = await self._tool_of(execution_id, self._call(STATUS_TOOL, {}, context))
        await self._registered(name)
        claim = await self._governor.session.ask(_Engine.claim, {"execution_id": execution_id})
        answer = await self._governor.carry_out(claim, partial(self._run, name, context))
        result: CallToolResult = _result_of(answer, has_schema=False)
        return result

    async def _tool_of(self, execution_id: str, caller: Call) -> str:
        """Finds a call only for the agent and the person that made it."""
        ask = self._governor.session.ask
        try:
            found = await ask(_Engine.status, {"execution_id": execution_id, "agent": caller.agent})
        except GatewrightError as error:
            if error.code != "unknown_execution_id":
                raise
            raise ReportedError(NO_SUCH_CALL) from None
        gate = await ask(_Engine.gate, vars(found)) if found.pending_id else None
        if gate is None or gate.tool is None or gate.on_behalf_of != caller.on_behalf_of:
            raise ReportedError(NO_SUCH_CALL)
        return gate.tool

    async def _registered(self, name: str) -> Tool:
        tool = self._find_tool(name)
        if tool is None:
            raise ReportedError(f"Unknown tool: {name}")
        await self._governor.register(name, tool.parameters)
        return tool

    def _call(self, name: str, args: object, context: Context[Any, Any] | None) -> Call:
        session, key = None, None
        # The server's own code may call a tool outside any request.
        with suppress(ValueError):
            if context is not None:
                session = (context.headers or {}).get("mcp-session-id")
                # A request's id will not do: a retry has a new one, and each client counts from 0.
                key = (context.request_context.meta or {}).get("gatewright/idempotency_key")
        return self._governor.call(context, name, ("args", args), conversation=session, call_id=key)

    async def _run(self, name: str, context: Context[Any, Any] | None, args: Any) -> Ran:
        try:
            result = await self._call_tool(name, args, context)
        except UnexpectedToolError as error:
            cause = error.__cause__
            if isinstance(cause, ToolError):
                raise cause from None
            return Ran(error, error=cause if isinstance(cause, Exception) else error)
        except ReportedError as error:
            return Ran(error, error=ToolError("tool_failed", str(error)))
        if isinstance(result, InputRequiredResult):
            return paused(result)
        if result.is_error:
            text = "\n".join(it.text for it in result.content if isinstance(it, TextContent))
            return Ran(result, error=ToolError("tool_failed", text))
        return Ran(result, _value_of(result))


def _all_optional(schema: object) -> object:
    if isinstance(schema, list):
        return [_all_optional(it) for it in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        name: _all_optional(it)
        for name, it in schema.items()
        if not (name == "required" and isinstance(it, list))
    }


def _value_of(result: CallToolResult) -> object:
    """The result as the tool's author thinks of it, which is what `output` names the fields of."""
    if result.structured_content is not None:
        return json_of(result.structured_content)
    match result.content:
        case [TextContent(text=text)]:
            return json_of(text)
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)["content"]


def _result_of(answer: Answer, *, has_schema: bool) -> Any:
    if answer.is_tools_own:
        return answer.tools_own()
    outcome, text = answer.outcome, answer.text
    if outcome.status == "pending_approval":
        text += f" {ASK_FOR_STATUS}"
    shown = ("status", "execution_id", "pending_id", "code", "approval_url")
    is_structured = has_schema or isinstance(outcome.result, dict)
    return CallToolResult(
        content=[TextContent(type="text", text=text)],
        structured_content=outcome.result if is_structured else None,
        # A client would hold anything else to the tool's output schema, or take it for success.
        is_error=answer.is_error,
        _meta={"gatewright/outcome": {name: getattr(outcome, name) for name in shown}},
    )
