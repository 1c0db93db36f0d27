from collections.abc import Callable, Mapping
from typing import Any, ClassVar, final

from typing_extensions import Self, disjoint_base

from gatewright._record import Payload
from gatewright.types import DenialCode, Effect, InputError

__all__ = [
    "Engine",
    "Policy",
    "Verdict",
    "__version__",
    "canonicalize",
    "dispatch",
    "fingerprint",
    "run_command",
    "to_data",
]
__version__: str

def canonicalize(value: object, *, normalize: bool = False) -> str:
    """A value's RFC 8785 text. With `normalize`, its strings are first put in NFC and trimmed."""

def fingerprint(value: object, *, normalize: bool = False) -> str:
    """The SHA-256 of a value's canonical text, as 64 hex digits."""

def run_command(arguments: list[str]) -> int: ...
def to_data(value: object) -> Any: ...
def dispatch(message: Mapping[str, object]) -> dict[str, Any]: ...

@final
class Verdict:
    """What a policy says of a call. It is true only if the call is allowed."""

    __hash__: ClassVar[None]  # type: ignore[assignment]
    @property
    def effect(self) -> Effect: ...
    @property
    def rule(self) -> str | None:
        """The id of the rule that decided, if one did."""
    @property
    def code(self) -> DenialCode | None:
        """Why the call is denied."""
    @property
    def message(self) -> str | None: ...
    @property
    def fingerprint(self) -> str | None:
        """The SHA-256 of the canonical arguments."""
    @property
    def args(self) -> Any:
        """A fresh copy of the canonical arguments, which are what the tool must be given."""
    @property
    def input_errors(self) -> list[InputError] | None: ...
    def to_dict(self) -> dict[str, Any]:
        """A copy as JSON data, exactly as every other language has it."""
    def __bool__(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...

@disjoint_base
class Policy:
    def __new__(cls, source: str | bytes | None, options: Mapping[str, object]) -> Self: ...
    def check(
        self,
        tool: str,
        args: object = ...,
        *,
        args_json: str | bytes | None = None,
        agent: str | None = None,
        on_behalf_of: str | None = None,
        context: object = None,
    ) -> Verdict:
        """Decides a call, as far as that needs no state. Nothing is recorded.

        Give `args`, or the model's raw text as `args_json`. Invalid arguments are a denial.
        """
    @property
    def version(self) -> str:
        """A hash of the policy's meaning, which comments, layout and format do not change."""
    def _dispatch(
        self, message: Mapping[str, object], payload: Payload = None
    ) -> dict[str, Any]: ...

@final
class Engine:
    def __new__(
        cls, options: Mapping[str, object], policy: Policy | None, snapshot: str | None
    ) -> Self: ...
    @property
    def does_io(self) -> bool: ...
    def dispatch(
        self, message: Mapping[str, object], payload: Payload = None
    ) -> dict[str, Any]: ...
    def dispatch_later(
        self,
        message: Mapping[str, object],
        payload: Payload,
        done: Callable[[dict[str, Any]], object],
    ) -> None: ...
    def close(self) -> None: ...
