"""Governs the tools of a Pydantic AI agent."""

import inspect
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import RunContext
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ModelRetry, ToolFailed
from pydantic_ai.messages import RetryPromptPart, ToolReturn, ToolReturnPart
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
from pydantic_core import from_json
from typing_extensions import Unpack

from gatewright._adapters import AdapterOptions, AnyGatewright, Governor, Ran, json_of, paused
from gatewright._errors import ToolError
from gatewright._native import canonicalize

__all__ = ["GatewrightCapability", "govern_toolset"]


class GatewrightCapability(AbstractCapability[Any]):
    """Checks every tool call of an agent. One that waits for a person is a deferred request.

    An option that is a function gets the `RunContext`. Unless they are given, the conversation is
    the run's `conversation_id`, and the person its `user_id`.
    """

    def __init__(self, gw: AnyGatewright, **options: Unpack[AdapterOptions]) -> None:
        super().__init__()
        self._governor = _governor(gw, options)

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return _GovernedToolset(toolset, self._governor)

    def get_ordering(self) -> CapabilityOrdering:
        """Next to the tools, so that no other capability changes a call after its check."""
        return CapabilityOrdering(position="innermost")

    @classmethod
    def get_serialization_name(cls) -> None:
        """An open store cannot be written into an agent's spec."""


def govern_toolset(
    gw: AnyGatewright, toolset: AbstractToolset[Any], **options: Unpack[AdapterOptions]
) -> AbstractToolset[Any]:
    """What `GatewrightCapability` does, for one toolset alone."""
    return _GovernedToolset(toolset, _governor(gw, options))


def _governor(gw: AnyGatewright, options: AdapterOptions) -> Governor:
    return Governor(gw, {"on_behalf_of": lambda ctx: ctx.user_id, **options})


@dataclass(frozen=True)
class _AsSent:
    """Validates arguments, but keeps them as the model sent them, which is what a schema describes.

    The tool's own validator rebuilds its types afterwards, from the arguments that were checked.
    """

    tool: ToolsetTool[Any]

    def validate_json(self, input: str | bytes | bytearray, **options: Any) -> Any:
        self.tool.args_validator.validate_json(input, **options)
        return from_json(input, allow_partial=options.get("allow_partial", False))

    def validate_python(self, input: Any, **options: Any) -> Any:
        self.tool.args_validator.validate_python(input, **options)
        return input

    def rebuild(self, ctx: RunContext[Any], args: object) -> dict[str, Any]:
        validator, context = self.tool.args_validator, ctx.validation_context
        rebuilt: dict[str, Any] = validator.validate_json(canonicalize(args), context=context)
        return rebuilt

    def check(self, ctx: RunContext[Any], /, **args: Any) -> Any:
        check = self.tool.args_validator_func
        return check and check(ctx, **self.rebuild(ctx, args))

    def as_tool(self) -> ToolsetTool[Any]:
        check = self.tool.args_validator_func and self.check
        return replace(self.tool, args_validator=self, args_validator_func=check)


@dataclass
class _GovernedToolset(WrapperToolset[Any]):
    governor: Governor

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        tools = await super().get_tools(ctx)
        return {name: _AsSent(tool).as_tool() for name, tool in tools.items()}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        await self.governor.register(name, tool.tool_def.parameters_json_schema)
        call = self.governor.call(
            ctx,
            name,
            ("args", tool_args),
            conversation=ctx.conversation_id,
            call_id=ctx.tool_call_id,
            turn=_earlier_uses(ctx),
        )
        validator = tool.args_validator
        as_sent = validator if isinstance(validator, _AsSent) else _AsSent(tool)

        async def perform(args: object) -> Ran:
            return await self._run(name, args, ctx, as_sent, is_changed=args != tool_args)

        answer = await self.governor.run(call, perform)
        outcome = answer.outcome
        if answer.is_tools_own:
            return answer.tools_own()
        if outcome.status == "pending_approval":
            raise ApprovalRequired(metadata=outcome.to_dict())
        if answer.is_error:
            raise ToolFailed(answer.text)
        value = answer.text if outcome.edited_args is not None or outcome.code else outcome.result
        own = answer.ran and answer.ran.output
        return replace(own, return_value=value) if isinstance(own, ToolReturn) else value

    async def _run(
        self, name: str, args: object, ctx: RunContext[Any], as_sent: _AsSent, *, is_changed: bool
    ) -> Ran:
        try:
            rebuilt = as_sent.rebuild(ctx, args)
        except ValidationError as error:
            faults = "; ".join(it["msg"] for it in error.errors())
            raise ToolError("invalid_arguments", faults) from error
        try:
            # The tool's `args_validator` has seen the model's arguments, but not an approver's.
            check = as_sent.tool.args_validator_func
            if is_changed and check and inspect.isawaitable(checking := check(ctx, **rebuilt)):
                await checking
            output = await self.wrapped.call_tool(name, rebuilt, ctx, as_sent.tool)
        except (ApprovalRequired, CallDeferred) as pause:
            return paused(pause)
        except (ModelRetry, ToolFailed) as error:
            # A tool's `timeout` is reported as a retry, though the write may have happened.
            if isinstance(error.__context__, TimeoutError):
                raise
            return Ran(error, error=ToolError("tool_failed", error.message))
        return Ran(
            output, json_of(output.return_value if isinstance(output, ToolReturn) else output)
        )


def _earlier_uses(ctx: RunContext[Any]) -> int:
    """How often this call's id has been answered before."""
    return sum(
        isinstance(part, ToolReturnPart | RetryPromptPart) and part.tool_call_id == ctx.tool_call_id
        for message in ctx.messages
        for part in message.parts
    )
