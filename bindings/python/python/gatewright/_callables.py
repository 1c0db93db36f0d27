"""What kind of function a user has given."""

import inspect
from functools import partial
from types import CodeType

from gatewright._errors import GatewrightError


class NotAwaited(GatewrightError):
    """A plain function turned out to return a coroutine, where nothing can await it."""


def require_function(function: object) -> None:
    """Refuses what would seem to succeed without running."""
    if not callable(function):
        raise GatewrightError(
            "invalid_request", f"expected a function, not {type(function).__name__}"
        )
    if _flags(function) & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR):
        raise GatewrightError("invalid_request", "a generator function would not run when called")


def is_coroutine_function(function: object) -> bool:
    return bool(_flags(function) & inspect.CO_COROUTINE)


def _flags(function: object) -> int:
    """The flags of the code that a call enters, through partials and callable objects."""
    while isinstance(function, partial):
        function = function.func
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    return code.co_flags if isinstance(code, CodeType) else 0
