"""A framework's tool call, as a request to the store."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict

from gatewright._errors import GatewrightError
from gatewright._guard import refuse_unknown
from gatewright._record import Payload


class _Required(TypedDict):
    agent: str | Callable[[Any], str]


class AdapterOptions(_Required, total=False):
    """Who is calling. Each is a value, or a function of the framework's own context."""

    on_behalf_of: str | Callable[[Any], str | None] | None
    context: object
    conversation: str | Callable[[Any], str]


@dataclass(frozen=True)
class Call:
    tool: str
    payload: Payload
    agent: str
    on_behalf_of: str | None
    context: object
    conversation: str | None
    call_id: object
    """Without one, the same call finds an execution only while that waits or is approved."""
    turn: object
    """Tells apart the calls of a model that uses one id again."""

    @classmethod
    def of(
        cls,
        options: AdapterOptions,
        source: object,
        tool: str,
        payload: Payload,
        *,
        conversation: str | None = None,
        call_id: object = None,
        turn: object = None,
    ) -> "Call":
        """`source` is the framework's context, and `conversation` its own name for one."""
        given: Any = {name: it(source) if callable(it) else it for name, it in options.items()}
        if "conversation" in given and not given["conversation"]:
            raise GatewrightError("invalid_request", "`conversation` must name the conversation")
        caller = {"on_behalf_of": None, "context": None, "conversation": conversation, **given}
        return cls(tool=tool, payload=payload, call_id=call_id, turn=turn, **caller)

    def request(self) -> dict[str, object]:
        origin = {"identity": self.on_behalf_of or self.agent, "conversation_id": self.conversation}
        tool_call = None if self.call_id is None else {"id": self.call_id, "turn": self.turn}
        return {**vars(self), "origin": origin, "tool_call": tool_call}


def check_options(options: AdapterOptions) -> None:
    refuse_unknown(options, AdapterOptions.__annotations__.keys())
    if "agent" not in options:
        raise TypeError("missing the keyword argument 'agent'")
