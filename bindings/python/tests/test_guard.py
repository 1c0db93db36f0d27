import dataclasses
import datetime
import enum
import inspect
import typing
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import pydantic
import pytest

from conftest import approved, refused
from gatewright import Gatewright, Outcome, Policy, calling


class Speed(enum.Enum):
    FAST = "fast"


@dataclasses.dataclass
class Receipt:
    id: int
    day: datetime.date


class Address(pydantic.BaseModel, strict=True):
    post_code: str = pydantic.Field(alias="postCode")
    since: datetime.date

    @pydantic.field_validator("post_code")
    @classmethod
    def known(cls, code):
        if code == "00000":
            raise ValueError("no such place")
        return code


DAY = datetime.date(2030, 1, 2)


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (float, 1.0),
        (int, 2**53 + 1),
        (str, "007"),
        (Decimal, Decimal("5.00")),
        (datetime.datetime, datetime.datetime(2030, 1, 2, tzinfo=datetime.timezone.utc)),
        (datetime.timedelta, datetime.timedelta(hours=2)),
        (uuid.UUID, uuid.UUID(int=7)),
        (Path, Path("a/b")),
        (Speed, Speed.FAST),
        (tuple[int, str], (1, "a")),
        (set[str], set("abc")),
        (dict[int, Decimal], {1: Decimal("0.10")}),
        (list[Receipt] | None, [Receipt(1, DAY)]),
        ("Address", Address(postCode="1000", since=DAY)),
        (pydantic.HttpUrl, pydantic.HttpUrl("https://example.com/a")),
    ],
)
def test_annotated_types_are_rebuilt_both_ways(gw, annotation, value):
    got = []

    @gw.guard(agent="a")
    def echo(it: annotation) -> annotation:
        got.append(it)
        return it

    out = echo(value)
    assert out.status == "succeeded", out
    assert [(type(it), it) for it in (*got, out.result)] == [(type(value), value)] * 2


def test_the_function_keeps_its_looks_and_registers_its_schema(gw):
    @gw.guard("ship", agent="a", kind="read")
    def ship(
        sku: str, /, count: Annotated[int, pydantic.Field(gt=0)] = 1, *, by: Literal["air"] = "air"
    ) -> "Receipt":
        """Ships goods."""
        return Receipt(count, DAY)

    assert (ship.__name__, ship.__doc__) == ("ship", "Ships goods.")
    assert list(inspect.signature(ship).parameters) == ["sku", "count", "by"]
    assert typing.get_type_hints(ship)["return"] == Outcome[Receipt]
    [tool] = [tool for tool in gw.tools("a") if tool.name == "ship"]
    assert (tool.kind, tool.description, tool.input["required"]) == (
        "read",
        "Ships goods.",
        ["sku"],
    )
    assert ship("x").result == Receipt(1, DAY)
    assert ship("x", " ١٢ ").to_dict()["result"] == {"id": 12, "day": "2030-01-02"}
    for out in (ship(), ship("x", 0), ship("x", by="sea"), ship("x", colour="red")):
        assert (out.status, out.code) == ("denied", "invalid_arguments")
    for args, kwargs in [(("x", 1, "air"), {}), (("x", 1), {"count": 2})]:
        with pytest.raises(TypeError):
            ship(*args, **kwargs)


def test_an_approved_call_runs_once_however_it_comes_back(gw):
    runs = []

    @gw.guard(agent="support")
    def refund(amount: Decimal) -> Receipt:
        runs.append(amount)
        return Receipt(len(runs), DAY)

    with calling(idempotency_key="k"):
        waiting = refund(Decimal(500))
        gw.decide(waiting.pending_id, "approve", approver_id="ana")
        assert refund(amount=Decimal(500)).result == Receipt(1, DAY)
        assert refund(Decimal(500)) == gw.resume(waiting.execution_id, refund)
    assert runs == [500]
    assert gw.run("refund", None, refund, args_json='{"amount": 7}', agent="a").result.id == 2


def test_a_guarded_function_never_runs_on_another_tools_approval(gw):
    wire = gw.guard("wire", agent="a")(lambda amount: pytest.fail("it ran"))
    execution_id = approved(gw)
    with refused("invalid_request"):
        gw.resume(execution_id, wire)
    with refused("invalid_request"):
        gw.run("refund", {"amount": 500}, wire, agent="support")
    assert gw.status(execution_id).status == "approved"


def test_methods(gw):
    class Till:
        balance = 1000

        @gw.guard(agent="a")
        def refund(self, amount: int) -> int:
            self.balance -= amount
            return self.balance

        @classmethod
        @gw.guard(agent="a")
        def name(cls, **extra: int):
            return cls.__name__, extra

    till = Till()
    assert till.refund(10).result == 990
    execution_id = approved(gw)
    with refused("invalid_request"):
        gw.resume(execution_id, Till.refund)
    assert gw.resume(execution_id, till.refund).result == 490
    assert Till.name(n="1").result == ["Till", {"n": 1}]


def test_calling_sets_who_calls(gw):
    @gw.guard
    def ping():
        pass

    with refused("invalid_request"):
        ping()
    with calling(agent="a", on_behalf_of="lee"):
        with calling(on_behalf_of="raj"):
            ping()
        ping()
    assert [(it.agent, it.on_behalf_of) for it in gw.executions()] == [("a", "raj"), ("a", "lee")]


def test_a_misspelt_option_is_refused(gw):
    with pytest.raises(TypeError, match="on_behalf"):
        gw.guard("t", on_behalf="lee")
    with pytest.raises(TypeError, match="idempotency"), calling(idempotency="k"):
        pass


def test_a_validator_that_objects_fails_the_call_before_it_runs(gw):
    @gw.guard(agent="a")
    def move(to: Address):
        pytest.fail("it ran")

    out = move({"postCode": "00000", "since": DAY})
    assert (out.status, out.code) == ("failed", "invalid_arguments")
    assert out.message == "to.postCode: Value error, no such place"


def test_a_secret_is_never_passed_on_as_asterisks(gw):
    @gw.guard(agent="a")
    def log_in(password: pydantic.SecretStr) -> str:
        return password.get_secret_value()

    assert log_in("hunter2").result == "hunter2"
    assert log_in(pydantic.SecretStr("hunter2")).status == "denied"


def test_a_result_that_the_policy_cuts_short_stays_json(gw):
    @gw.guard(agent="a")
    def narrow() -> Receipt:
        return Receipt(1, DAY)

    assert narrow().result == {"id": 1}


def test_what_cannot_be_a_tool_is_refused_at_once(gw):
    def unnamed(*values: int): ...
    def opaque(lock: range): ...
    def undefined(value: "Missing"): ...  # noqa: F821
    async def asynchronous(): ...

    for function in (unnamed, opaque, undefined):
        with refused("invalid_schema"):
            gw.guard(function)
    with refused("invalid_request"):
        gw.guard(asynchronous)


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (datetime.timedelta, datetime.timedelta(hours=1, seconds=5.5)),
        (datetime.timedelta, datetime.timedelta(days=-400)),
        (datetime.timedelta, datetime.timedelta()),
        (datetime.time, datetime.time(10)),
        (pydantic.NaiveDatetime, datetime.datetime(2030, 1, 1)),
    ],
)
def test_times_that_no_format_of_json_schema_takes(annotation, value):
    gw = Gatewright(Policy.parse("rules: [{ effect: allow }]"), store="memory")

    @gw.guard(agent="clerk")
    def is_intact(when: annotation):
        return when == value

    assert is_intact(value).result is True
    assert is_intact("soon").status == "denied"
