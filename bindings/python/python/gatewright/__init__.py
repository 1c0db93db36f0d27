"""Check an agent's tool calls against a policy, hold them for approval, and run each at most once.

The types of all answers are in `gatewright.types`.
"""

from gatewright._errors import GatewrightError, ToolError
from gatewright._native import Verdict, __version__, canonicalize, fingerprint
from gatewright._policy import Policy

__all__ = [
    "AsyncGatewright",
    "Gatewright",
    "GatewrightError",
    "GatingAuditEntry",
    "GatingPendingEntry",
    "Outcome",
    "Policy",
    "RunningExecution",
    "ToolError",
    "Verdict",
    "__version__",
    "advise",
    "calling",
    "canonicalize",
    "current_execution",
    "fingerprint",
    "verify_grant",
]

# What follows is imported on first use, since `typing` and `asyncio` alone take longer to load
# than a policy does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatewright._advice import advise
    from gatewright._asynchronous import AsyncGatewright
    from gatewright._blocking import Gatewright
    from gatewright._execution import RunningExecution, current_execution
    from gatewright._grant import verify_grant
    from gatewright._guard import calling
    from gatewright.types import GatingAuditEntry, GatingPendingEntry, Outcome
else:
    _MODULES = {
        "AsyncGatewright": "_asynchronous",
        "Gatewright": "_blocking",
        "GatingAuditEntry": "types",
        "GatingPendingEntry": "types",
        "Outcome": "types",
        "RunningExecution": "_execution",
        "advise": "_advice",
        "calling": "_guard",
        "current_execution": "_execution",
        "verify_grant": "_grant",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)
        return globals()[name]

    def __dir__():
        return __all__
