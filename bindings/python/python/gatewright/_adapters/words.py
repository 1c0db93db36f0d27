"""What a model is told about its call."""

from typing import Any

from gatewright._advice import advise
from gatewright.types import Outcome


def words(outcome: Outcome[Any]) -> str:
    return advise(outcome).text


def edit_notice(outcome: Outcome[Any]) -> str | None:
    return None if outcome.edited_args is None else advise(outcome).edit_notice
