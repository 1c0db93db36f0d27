"""What the adapters for agent frameworks share."""

from gatewright._adapters.governor import AnyGatewright, Governor
from gatewright._adapters.recent import Recent
from gatewright._adapters.requests import AdapterOptions, Call
from gatewright._adapters.results import Answer, Ran, json_of, paused
from gatewright._adapters.words import edit_notice, words

__all__ = [
    "AdapterOptions",
    "Answer",
    "AnyGatewright",
    "Call",
    "Governor",
    "Ran",
    "Recent",
    "edit_notice",
    "json_of",
    "paused",
    "words",
]
