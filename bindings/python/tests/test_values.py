import collections
import dataclasses
import datetime
import enum
import hashlib
import json
import sys
import time
import types
import uuid
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any

import pydantic
import pytest

from conftest import POLICY, refused
from gatewright import canonicalize, fingerprint


class Colour(enum.Enum):
    RED = "red"


class Size(str, enum.Enum):
    BIG = "big"


class Level(enum.IntEnum):
    HIGH = 3


class Lying(str):
    def __str__(self):
        return "other"


class Count(int):
    def __int__(self):
        return 0


class Ratio(float):
    pass


@dataclasses.dataclass(slots=True)
class Line:
    sku: str
    due: datetime.date


class Model(pydantic.BaseModel):
    sender: str = pydantic.Field("ana", alias="from")
    extra: Any = None
    tags: set[str] = set()
    token: pydantic.SecretStr | None = None

    @pydantic.computed_field
    def shout(self) -> str:
        return self.sender.upper()


class Hook(dict):
    """Runs Python code in the middle of a walk."""

    def __init__(self, action):
        self.action = action

    def items(self):
        return [("got", self.action())]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ([True, 1, 1.0, False, 0, -0.0, None], "[true,1,1,false,0,0,null]"),
        ([1e-7, 1e21, 10**21], "[1e-7,1e+21,1e+21]"),
        ([2**53 + 1, 2**64 - 1, -(2**63)], f"[{2**53 + 1},{2**64 - 1},{-(2**63)}]"),
        ({"\ufb33": 1, "😀": 2}, '{"😀":2,"\ufb33":1}'),
        ((1, (2,)), "[1,[2]]"),
        (time.gmtime(0), "[1970,1,1,0,0,0,3,1,0]"),
        (collections.OrderedDict(b=1, a=2), '{"a":2,"b":1}'),
        (types.MappingProxyType({"a": 1}), '{"a":1}'),
        ([Colour.RED, Size.BIG, Level.HIGH], '["red","big",3]'),
        ({Size.BIG: 1, Lying("key"): 2}, '{"big":1,"key":2}'),
        ([Lying("text"), Count(7), Ratio(0.5)], '["text",7,0.5]'),
        (Line("a", datetime.date(2030, 1, 2)), '{"due":"2030-01-02","sku":"a"}'),
        (
            datetime.datetime(2030, 1, 2, 3, 4, tzinfo=datetime.timezone.utc),
            '"2030-01-02T03:04:00+00:00"',
        ),
        (uuid.UUID(int=1), '"00000000-0000-0000-0000-000000000001"'),
        ([PurePosixPath("/a/b"), Decimal("5.00")], '["/a/b","5.00"]'),
        (
            Model(tags=set("dbeac")),
            '{"extra":null,"from":"ana","tags":["a","b","c","d","e"],"token":null}',
        ),
    ],
)
def test_usual_json(value, text):
    assert canonicalize(value) == text
    assert fingerprint(value) == hashlib.sha256(text.encode()).hexdigest()
    assert repr(POLICY.check("any", {"v": value}).args["v"]) == repr(json.loads(text))


def cycle():
    items = []
    items += [items, items]
    return items


@pytest.mark.parametrize(
    ("value", "code", "words"),
    [
        (float("nan"), "not_finite", "finite"),
        (Decimal("-Infinity"), "not_finite", "finite"),
        (Model(extra={"deep": [float("inf")]}), "not_finite", "v.extra.deep"),
        (2**64, "inexact_integer", "integer"),
        pytest.param(10**100_000, "inexact_integer", "integer", id="huge"),
        ("\ud83d", "lone_surrogate", "surrogate"),
        ({"\ud83d": 1}, "lone_surrogate", "surrogate"),
        ({1: "a"}, "unsupported_type", "`int`"),
        ({Colour.RED: 1, "red": 2}, "duplicate_key", "more than once"),
        ({1, 2}, "unsupported_type", "`set`"),
        (b"a", "unsupported_type", "`bytes`"),
        (Line, "unsupported_type", "`type`"),
        (Model(token="hunter2"), "unsupported_type", "`SecretStr`"),
        (Hook(lambda: 1 / 0), "unsupported_type", "`Hook`"),
        (cycle(), "too_deep", "contains itself"),
        pytest.param(["x" * 2**20] * 17, "too_large", "16 MiB", id="large"),
    ],
)
def test_a_value_with_no_exact_json_is_refused(gw, value, code, words):
    with refused("invalid_arguments") as caught:
        canonicalize({"v": value})
    [error] = caught.value.details.input_errors
    assert error.code == code
    assert words in error.message
    assert POLICY.check("any", {"v": value}).input_errors == [error]
    assert gw.run("any", {"v": value}, pytest.fail, agent="a").input_errors == [error]


def test_a_models_result_is_its_own_json(gw):
    out = gw.run("any", {}, lambda _: Model(token="hunter2"), agent="a")
    assert (out.result["shout"], out.result["token"]) == ("ANA", "**********")


def test_a_walk_may_start_inside_another():
    value = {"a": "outer", "b": Hook(lambda: canonicalize({"z": ["inner"]})), "c": "after"}
    assert json.loads(canonicalize(value)) == {**value, "b": {"got": '{"z":["inner"]}'}}


def test_containers_may_be_emptied_during_the_walk():
    outer = {}
    inner = [Hook(lambda: (inner.clear(), outer.clear())), *map(str, range(1000))]
    outer.update({"a": inner, **{f"k{n}": [n] for n in range(1000)}})
    assert canonicalize(outer) == '{"a":[{"got":[null,null]}]}'


def test_a_dict_that_keeps_growing_meets_the_limit():
    def grow():
        members[str(len(members))] = Hook(grow)
        return "x" * 100_000

    members = {"first": Hook(grow)}
    assert POLICY.check("any", members).input_errors[0].code == "too_large"


def test_an_interruption_is_not_swallowed():
    with pytest.raises(SystemExit):
        POLICY.check("any", {"v": Hook(sys.exit)})
    assert POLICY.check("any", {"v": 1})
