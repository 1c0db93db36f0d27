from typing import Any

from gatewright import _native
from gatewright.types import Advice, Outcome, _Pure


def advise(outcome: Outcome[Any]) -> Advice:
    """An outcome in words that a model can act on: the result, or what happened and what to do."""
    return _Pure.advise.ask(_native.dispatch, locals())
