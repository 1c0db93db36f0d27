"""Prints the times of `check` and its peers in Python, as a line of JSON for each input.

Each peer normalizes, validates with jsonschema-rs, writes sorted JSON with orjson, hashes, and
decides: by cel-expr-python, by a loop, or by Cedar.
"""

import json
import math
import operator
import subprocess
import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from time import perf_counter
from typing import Any
from unicodedata import normalize

import cedarpy
import jsonschema_rs
import orjson
from cel_expr_python import cel

from gatewright import Policy

ROUND_SECONDS = 0.004
INPUT_SECONDS = 1
FEWEST_ROUNDS, MOST_ROUNDS = 7, 101
SIGNS = {"eq": "==", "in": "in", "gt": ">", "lte": "<="}
TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "in": lambda value, operand: value in operand,
    "gt": operator.gt,
    "lte": operator.le,
}
# CEL limits an expression's length and depth, and longer ones take a loop's place.
CEL_RULES, CEL_CHARS = 20, 100_000

Data = dict[str, Any]
Call = tuple[str, Any, str]
Pipeline = Callable[[str, Any, str], tuple[str, str | None]]
"""Gives the effect and the fingerprint."""
Decider = Callable[[Data], str]


def node(script: str, *arguments: str, input: str = "") -> str:
    command = ["node", str(Path(__file__).with_name(script)), *arguments]
    return subprocess.check_output(command, input=input, text=True)


def normalized(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return normalize("NFC", value).strip()
    if kind is dict:
        return {normalize("NFC", key): normalized(item) for key, item in value.items()}
    if kind is list:
        return [normalized(item) for item in value]
    return value


def tests_of(rule: Data) -> list[tuple[str, str, Any]]:
    when = rule.get("when", {})
    return [(path.removeprefix("args."), *test) for path in when for test in when[path].items()]


def by_loop(_: str, rules: list[Data]) -> Decider:
    def compiled(field: str, test: str, operand: Any) -> tuple[str, Callable[..., bool], Any]:
        return field, TESTS[test], frozenset(operand) if test == "in" else operand

    table = [(rule["effect"], [compiled(*test) for test in tests_of(rule)]) for rule in rules]

    def decide(args: Data) -> str:
        for effect, tests in table:
            for field, test, operand in tests:
                if not test(args[field], operand):
                    break
            else:
                return str(effect)
        return "deny"

    return decide


def by_cel(tool: str, rules: list[Data]) -> Decider:
    expression = '"deny"'
    for rule in reversed(rules[:CEL_RULES]):
        tests = [f"{field} {SIGNS[test]} {json.dumps(it)}" for field, test, it in tests_of(rule)]
        expression = f'{" && ".join(tests) or "true"} ? "{rule["effect"]}" : ({expression})'
    if len(rules) > CEL_RULES or len(expression) > CEL_CHARS // 2:
        return by_loop(tool, rules)
    fields = {field: cel.Type.DYN for rule in rules for field, _, _ in tests_of(rule)}
    program = cel.NewEnv(variables=fields).compile(expression)
    return lambda args: program.eval(data=args).value()


def by_cedar(policy: Data) -> Callable[[str, list[Data]], Decider]:
    policies = cedarpy.PolicySet.from_str(node("cedar.mjs", input=json.dumps(policy)))

    def decide(tool: str, args: Data) -> str:
        context = {field: args[field] for field in ("currency", "region", "urgent")}
        request = {
            "principal": 'Agent::"purchasing"',
            "action": f'Action::"{tool}"',
            "resource": f'Tool::"{tool}"',
            "context": {**context, "tool": tool, "max_total": round(args["max_total"] * 100)},
        }
        matched = cedarpy.is_authorized(request, policies, "[]").diagnostics.reasons
        return str(policy["rules"][min(int(it.removeprefix("policy")) for it in matched)]["effect"])

    return lambda tool, _: lambda args: decide(tool, args)


def peer(
    policy: Data, calls: list[Call], decider: Callable[[str, list[Data]], Decider]
) -> Pipeline:
    compiled = {
        tool: (
            jsonschema_rs.validator_for(policy["tools"][tool].get("input", True)),
            decider(tool, [rule for rule in policy["rules"] if fnmatchcase(tool, rule["tool"])]),
        )
        for tool in {tool for tool, _, _ in calls}
    }
    normalizes = policy["defaults"]["normalize"]

    def check(tool: str, sent: Data, agent: str) -> tuple[str, str | None]:
        validator, decide = compiled[tool]
        args = normalized(sent) if normalizes else sent
        if not validator.is_valid(args):
            "; ".join(error.message for error in validator.iter_errors(args))
            return "deny", None
        return decide(args), sha256(orjson.dumps(args, option=orjson.OPT_SORT_KEYS)).hexdigest()

    return check


def microseconds(check: Pipeline, calls: list[Call], passes: int) -> float:
    start = perf_counter()
    for _ in range(passes):
        for tool, args, agent in calls:
            check(tool, args, agent)
    return (perf_counter() - start) * 1e6 / (passes * len(calls))


def time_in_turns(name: str, pipelines: dict[str, Pipeline], calls: list[Call]) -> None:
    for call in calls:
        if len(answers := {check(*call) for check in pipelines.values()}) > 1:
            sys.exit(f"the answers differ on {name}: {answers}")
    passes = {
        label: math.ceil(ROUND_SECONDS * 1e6 / (microseconds(check, calls, 2) * len(calls)))
        for label, check in pipelines.items()
    }
    times: dict[str, list[float]] = {label: [] for label in pipelines}
    end = perf_counter() + INPUT_SECONDS
    for done in range(MOST_ROUNDS):
        if done >= FEWEST_ROUNDS and perf_counter() > end:
            break
        for label, check in pipelines.items():
            times[label].append(microseconds(check, calls, passes[label]))
    print(json.dumps({"host": "Python", "input": name, "times": times}), flush=True)


def measure(name: str, policy: Data, calls: list[Data], is_shared: bool = False) -> None:
    parsed = Policy.parse(json.dumps(policy))

    def ours(tool: str, args: Data, agent: str) -> tuple[str, str | None]:
        verdict = parsed.check(tool, args, agent=agent)
        return verdict.effect, verdict.fingerprint

    def ours_from_text(tool: str, text: str, agent: str) -> tuple[str, str | None]:
        verdict = parsed.check(tool, args_json=text, agent=agent)
        return verdict.effect, verdict.fingerprint

    sent = [(call["tool"], call["args"], call["agent"]) for call in calls]
    best = peer(policy, sent, by_cel)
    tuned = {"hand-tuned": peer(policy, sent, by_loop)} if is_shared else {}
    time_in_turns(name, {"module": ours, "libraries": best, **tuned}, sent)
    if name == "small":
        time_in_turns(name, {"module": ours, "Cedar": peer(policy, sent, by_cedar(policy))}, sent)
    if is_shared and "rules" not in name:
        pipelines: dict[str, Pipeline] = {
            "module": ours_from_text,
            "libraries": lambda tool, text, agent: best(tool, orjson.loads(text), agent),
        }
        texts = [(tool, orjson.dumps(args).decode(), agent) for tool, args, agent in sent]
        time_in_turns(f"{name}, as JSON text", pipelines, texts)


if __name__ == "__main__":
    for each in json.loads(node("inputs.mjs", *sys.argv[1:])):
        measure(**each)
