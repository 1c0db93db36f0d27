"""The usual JSON of Python's other types. The native walk asks for one object at a time."""

import dataclasses
import datetime
import math
import sys
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from gatewright._record import Record


def usual_json(value: Any, is_input: bool) -> object:
    """An object of one of JSON's own types, or else the object that the walk should refuse."""
    match value:
        case Enum():
            return usual_json(value.value, is_input)
        case bool():
            return value
        # The base's own methods, since a subclass may print as something that it is not.
        case str():
            return str.__str__(value)
        case int():
            return int.__int__(value)
        case float():
            return float.__float__(value)
        case list() | tuple():
            return list(value)
        case Mapping():
            return dict(value.items())
        case Decimal():
            return str(value) if value.is_finite() else math.nan
        case datetime.date() | datetime.time():
            return value.isoformat()
        case UUID() | PurePath():
            return str(value)
        case Record():
            return vars(value)
    # Nobody has a model without having imported Pydantic.
    if "pydantic" in sys.modules and isinstance(value, sys.modules["pydantic"].BaseModel):
        dump = value.model_dump
        return exact_json(dump) if is_input else dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value


def exact_json(dump: Callable[..., object]) -> object:
    """What one of Pydantic's `dump` functions gives, made fit to be a tool's arguments."""
    options = {"by_alias": True, "round_trip": True, "warnings": False}
    return _mended(dump(mode="json", **options), dump(mode="python", **options))


def _mended(data: object, original: object) -> object:
    """Undoes what Pydantic's JSON loses, so that it is refused and never reaches a tool."""
    match data, original:
        case dict(data), dict(original) if len(data) == len(original):
            return dict(zip(data, map(_mended, data.values(), original.values()), strict=True))
        case list(data), list(original) | tuple(original) if len(data) == len(original):
            return list(map(_mended, data, original))
        # The order of a set differs between processes, and a fingerprint must not.
        case list(data), set() | frozenset():
            return sorted(data, key=repr)
        case None, float(original) if not math.isfinite(original):
            return original
        case "**********", _ if hasattr(original, "get_secret_value"):
            return original
    return data
