"""Times `policy.check` beside the best pipeline that can be put together from libraries.

Those are jsonschema-rs, orjson, hashlib and cel-expr-python. Both sides normalize, validate, write
canonical JSON, hash and decide. It fails if Gatewright is less than twice as fast on small, medium
or large arguments. Run it on a release build:

    node bench/workload.mjs && python bench/check.py
"""

import json
import platform
import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any
from unicodedata import normalize

import jsonschema_rs
import orjson
from cel_expr_python import cel

from gatewright import Policy

WORKLOAD = Path(__file__).parents[1] / "target" / "bench"
ROUNDS = 101
ROUND_SECONDS = 0.003
LEAST_RATIO = 2
OPERATORS = {"eq": "==", "in": "in", "gt": ">", "lte": "<="}

Call = tuple[str, dict[str, Any], str]
Pipeline = Callable[[str, dict[str, Any], str], tuple[str, str | None]]
"""Gives the effect and the fingerprint."""


def normalized(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return normalize("NFC", value).strip()
    if kind is dict:
        return {normalize("NFC", key): normalized(item) for key, item in value.items()}
    if kind is list:
        return [normalized(item) for item in value]
    return value


def cel_expression(rules: list[dict[str, Any]]) -> str:
    """The effect of the first rule that matches. Only the fields that rules test are passed in."""
    expression = '"deny"'
    for rule in reversed(rules):
        tests = [
            f"{path.removeprefix('args.')} {OPERATORS[test]} {json.dumps(operand)}"
            for path, tests in rule.get("when", {}).items()
            for test, operand in tests.items()
        ]
        expression = f'{" && ".join(tests) or "true"} ? "{rule["effect"]}" : ({expression})'
    return expression


def libraries(policy: dict[str, Any], tools: set[str]) -> Pipeline:
    fields = sorted({p.removeprefix("args.") for r in policy["rules"] for p in r.get("when", {})})
    environment = cel.NewEnv(variables=dict.fromkeys(fields, cel.Type.DYN))
    compiled = {
        tool: (
            jsonschema_rs.validator_for(policy["tools"][tool]["input"]).is_valid,
            environment.compile(
                cel_expression([r for r in policy["rules"] if fnmatchcase(tool, r["tool"])])
            ),
        )
        for tool in tools
    }

    def check(tool: str, sent: dict[str, Any], agent: str) -> tuple[str, str | None]:
        is_valid, program = compiled[tool]
        args = normalized(sent)
        if not is_valid(args):
            return "deny", None
        fingerprint = sha256(orjson.dumps(args, option=orjson.OPT_SORT_KEYS)).hexdigest()
        return program.eval(data=args).value(), fingerprint

    return check


def gatewright(policy: dict[str, Any]) -> Pipeline:
    parsed = Policy.parse(json.dumps(policy))

    def check(tool: str, args: dict[str, Any], agent: str) -> tuple[str, str | None]:
        verdict = parsed.check(tool, args, agent=agent)
        return verdict.effect, verdict.fingerprint

    return check


def microseconds(check: Pipeline, calls: list[Call]) -> float:
    """The time of one call, over as many whole passes through `calls` as fill a round."""
    count, start = 0, perf_counter()
    while (elapsed := perf_counter() - start) < ROUND_SECONDS or not count:
        for tool, args, agent in calls:
            check(tool, args, agent)
        count += len(calls)
    return elapsed * 1e6 / count


def compare(label: str, policy: dict[str, Any], sent: list[dict[str, Any]]) -> float:
    calls = [(call["tool"], call["args"], call["agent"]) for call in sent]
    theirs, ours = libraries(policy, {call["tool"] for call in sent}), gatewright(policy)
    for call in calls:
        if theirs(*call) != ours(*call):
            sys.exit(f"the answers differ on {label}: {theirs(*call)} and {ours(*call)}")
    rounds = [(microseconds(theirs, calls), microseconds(ours, calls)) for _ in range(ROUNDS)]
    their_time, our_time = map(median, zip(*rounds, strict=True))
    ratio = median(theirs / ours for theirs, ours in rounds)
    print(f"{label:<22}{their_time:>14.2f}{our_time:>15.2f}{ratio:>8.2f}")
    return ratio


def read(name: str) -> Any:
    return json.loads((WORKLOAD / f"{name}.json").read_bytes())


def main() -> None:
    if not (WORKLOAD / "calls.json").exists():
        sys.exit("the workload is missing; run `node bench/workload.mjs`")
    calls, policy = read("calls"), read("policy-100")
    print(f"Python {platform.python_version()}; medians of {ROUNDS} interleaved rounds")
    print(f"{'':<22}{'libraries µs':>14}{'gatewright µs':>15}{'ratio':>8}")
    ratios = {size: compare(size, policy, calls[size]) for size in calls}
    compare("small, 10,000 rules", read("policy-10000"), calls["small"])
    if slow := [size for size in ("small", "medium", "large") if ratios[size] < LEAST_RATIO]:
        sys.exit(f"less than {LEAST_RATIO} times as fast on {', '.join(slow)}")


if __name__ == "__main__":
    main()
