"""What a tool gave, and what its framework is given."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from gatewright._adapters.words import words
from gatewright._errors import ToolError
from gatewright.types import Outcome

PAUSED = "tool_paused"


@dataclass(frozen=True)
class Ran:
    """How a tool's run ended."""

    output: Any
    """What the framework would get without Gatewright, or the exception that it would catch."""
    value: object = None
    """The result to store, as JSON data."""
    error: Exception | None = None
    """The failure to store."""


def paused(output: object) -> Ran:
    """The tool used its framework's own pause, and will be started again from the top."""
    return Ran(output, error=ToolError(PAUSED, "the tool stopped to ask for input"))


@dataclass(frozen=True)
class Answer:
    outcome: Outcome[Any]
    ran: Ran | None = None
    """Set if the tool ran here, and for this answer."""

    @property
    def is_tools_own(self) -> bool:
        """Whether the tool's own output says all that there is to say, and no more."""
        outcome = self.outcome
        if self.ran is None or (outcome.edited_args is not None and outcome.code != PAUSED):
            return False
        return outcome.is_whole if self.ran.error is None else outcome.status == "failed"

    def tools_own(self) -> Any:
        """Returns or raises what the tool did."""
        output = self.ran and self.ran.output
        if isinstance(output, BaseException):
            raise output
        return output

    @property
    def is_error(self) -> bool:
        return self.outcome.status != "succeeded"

    @property
    def text(self) -> str:
        return words(self.outcome)


def json_of(output: object) -> object:
    """Like the frameworks, it takes the text of whatever has no JSON form."""
    try:
        data = to_jsonable_python(output, bytes_mode="base64", inf_nan_mode="null", fallback=str)
        # A tool that shortens text may split an emoji, and the store would refuse the whole result.
        units = json.dumps(data, ensure_ascii=False).encode("utf-16", "surrogatepass")
        return json.loads(units.decode("utf-16", "replace"))
    except Exception:
        # The tool has run, so this is no failure. The store says why it cannot keep the result.
        return output
