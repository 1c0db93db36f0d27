import copy
import os
import pickle
from decimal import Decimal

import pydantic
import pytest

from conftest import POLICY, refused
from gatewright import Policy, fingerprint


def test_a_verdict_has_the_fields_of_its_dict():
    verdict = POLICY.check("refund", {"amount": 500.0})
    assert verdict.to_dict() == {
        "effect": "require_approval",
        "rule": "big",
        "code": None,
        "message": None,
        "fingerprint": fingerprint({"amount": 500}),
        "args": {"amount": 500},
        "input_errors": None,
    }
    assert {name: getattr(verdict, name) for name in verdict.to_dict()} == verdict.to_dict()
    assert repr(verdict).startswith("Verdict(effect='require_approval', rule='big', fingerprint=")


def test_a_verdict_cannot_be_changed():
    verdict = POLICY.check("refund", {"amount": 5})
    verdict.args["amount"] = 5000
    assert verdict.args == {"amount": 5}
    with pytest.raises(AttributeError):
        verdict.effect = "deny"


def test_only_an_allowing_verdict_is_true():
    verdicts = [POLICY.check("refund", {"amount": amount}) for amount in (5, 500, b"")]
    assert [verdict.effect for verdict in verdicts] == ["allow", "require_approval", "deny"]
    assert list(map(bool, verdicts)) == [True, False, False]


@pytest.mark.parametrize("args", [{"amount": 2**53 + 1}, {"amount": {1}}])
def test_a_verdict_pickles(args):
    verdict = POLICY.check("refund", args)
    assert pickle.loads(pickle.dumps(verdict)) == copy.deepcopy(verdict) == verdict
    assert verdict != POLICY.check("refund", {"amount": 1})


@pytest.mark.parametrize("encode", [str, str.encode, lambda text: bytearray(text.encode())])
def test_raw_json(encode):
    assert POLICY.check("refund", args_json=encode('{"amount": 5}')).args == {"amount": 5}
    assert POLICY.check("refund", args_json=encode('{"n":1,"n":900}')).code == "invalid_arguments"


def test_absent_arguments_are_an_empty_object():
    assert POLICY.check("any").args == {}


@pytest.mark.parametrize(
    "call",
    [
        {"tool": 7},
        {"tool": "\ud83d"},
        {"tool": "any", "agent": b"a"},
        {"tool": "any", "context": {"a": {1}}},
        {"tool": "any", "args": {}, "args_json": "{}"},
    ],
)
def test_misuse(gw, call):
    with refused("invalid_request"):
        POLICY.check(**call)
    with refused("invalid_request"):
        gw.submit(**{"agent": "a", **call})


def test_a_decimal_from_pydantic_is_compared_as_a_number():
    class Refund(pydantic.BaseModel):
        amount: Decimal

    policy = Policy.parse(
        POLICY.text, tools=[{"name": "refund", "input": Refund.model_json_schema()}]
    )
    assert policy.check("refund", Refund(amount="5.00")).effect == "allow"
    assert policy.check("refund", Refund(amount="100.01")).effect == "require_approval"


def test_a_policy_pickles_with_its_tools():
    policy = Policy.parse(POLICY.text, tools=[{"name": "t", "input": {"required": ["a"]}}])
    restored = pickle.loads(pickle.dumps(policy))
    assert restored == policy != POLICY
    assert restored.check("t", {}).code == "invalid_arguments"


def test_load_goes_by_the_extension(tmp_path):
    path = tmp_path / "règles.toml"
    path.write_bytes('\ufeff[[rules]]\r\ntool = "a"\r\neffect = "allow"\r\n'.encode())
    assert Policy.load(path).format == "toml"
    assert Policy.load(str(path)) == Policy.parse("rules: [{tool: a, effect: allow}]")


def test_load_refuses_what_is_not_a_file(tmp_path):
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "fifo")
    for path in (tmp_path, tmp_path / "fifo", tmp_path / "missing"):
        with refused("invalid_policy"):
            Policy.load(path)


def test_an_error_lists_every_problem_and_pickles():
    with refused("invalid_policy") as caught:
        Policy.parse("rules:\n  - {tool: a, effect: alow}\n  - {tool: b, effect: denny}")
    error = pickle.loads(pickle.dumps(caught.value))
    assert [(it.line, it.suggestion) for it in error.diagnostics] == [(2, "allow"), (3, "deny")]
    assert error.to_dict() == caught.value.to_dict()
    assert str(error) == error.message
