"""The exception that Gatewright raises, and the one that a tool raises."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from logging import Logger
    from typing import Any

    from gatewright.types import Diagnostic, ErrorCode, ErrorDetails


class GatewrightError(Exception):
    """Misuse, a refused decision or a bad policy. A refused call is a result, not an error."""

    code: ErrorCode
    """A stable word for the cause."""
    message: str
    """One line, which names the cause."""
    diagnostics: list[Diagnostic]
    """Every problem in a policy file."""
    details: ErrorDetails | None
    """What else is known, such as `input_errors`."""

    def __init__(
        self,
        code: ErrorCode,
        message: str,
        diagnostics: Sequence[Diagnostic] = (),
        details: ErrorDetails | None = None,
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.diagnostics = list(diagnostics)
        self.details = details
        if len(diagnostics) > 1:
            # A traceback then shows them all.
            self.__notes__ = [f"{d.line}:{d.column}: {d.message}" for d in diagnostics]

    def __str__(self) -> str:
        return self.message

    def to_dict(self) -> dict[str, Any]:
        """The error as JSON data."""
        from gatewright.types import ErrorData

        return ErrorData(
            code=self.code, message=self.message, diagnostics=self.diagnostics, details=self.details
        ).to_dict()


class ToolError(Exception):
    """Raised by a tool that knows that its call had no effect, which then ends `failed`.

    Any other exception leaves a write `unknown`.
    """

    def __init__(self, code: str, message: str | None = None) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = code if message is None else message

    def __str__(self) -> str:
        return self.message


def read_error(data: dict[str, Any]) -> GatewrightError:
    """The exception for an error from the core."""
    from gatewright.types import ErrorData

    return GatewrightError(**vars(ErrorData._read(data)))


def describe(error: BaseException) -> str:
    """An exception's message, as text that can always be stored."""
    try:
        message = str(error)
    except Exception:
        message = ""
    return message.encode(errors="backslashreplace").decode() or type(error).__name__


def logger() -> Logger:
    """For failures that no caller is waiting to hear of."""
    import logging

    return logging.getLogger("gatewright")
