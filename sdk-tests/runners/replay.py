"""Replays the Rust runner's transcripts through the public Python SDK, blocking and in asyncio.

cargo run --bin sdk-tests && python sdk-tests/runners/replay.py [TRANSCRIPTS]
"""

import asyncio
import inspect
import json
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gatewright
from gatewright import AsyncGatewright, Gatewright, GatewrightError, Policy, ToolError, canonicalize

TRANSCRIPTS = Path(__file__).parents[2] / "target" / "sdk-tests" / "transcripts.jsonl"
SHOWN_MISMATCHES = 5

Data = dict[str, Any]
TAGS: dict[str, Callable[[Any], object]] = {
    "$integer": int,
    "$float": float,
    "$utf16": lambda units: (
        "".join(map(chr, units)).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    ),
}


def untagged(members: Data) -> object:
    tag = next(iter(members), "")
    return TAGS[tag](members[tag]) if len(members) == 1 and tag in TAGS else members


def behaving(behaviour: Data, seen: list[object]) -> Callable[[Any], object]:
    def function(argument: object) -> object:
        seen.append(argument)
        match behaviour:
            case {"raises": {"code": code, "message": message}}:
                raise ToolError(code, message)
            case {"raises": {"message": message}}:
                raise RuntimeError(message)
        return behaviour.get("returns")

    return function


async def resolved(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def as_data(answer: Any) -> object:
    if isinstance(answer, list):
        return [as_data(item) for item in answer]
    return answer.to_dict() if hasattr(answer, "to_dict") else answer


class Replay:
    """One case: its current policy, instance and time."""

    policy: Policy
    gw: Any

    def __init__(self, sdk: type[Gatewright | AsyncGatewright]) -> None:
        self.sdk = sdk
        self.now_ms = 0
        self.seen: dict[str, list[object]] = {"ran": [], "notified": []}

    async def step(self, step: Data) -> str:
        self.now_ms = step["now_ms"]
        try:
            result = {
                "answer": as_data(await resolved(await self.perform(step["op"], step["request"])))
            }
        except GatewrightError as error:
            result = {"error": error.to_dict()}
        for name, seen in self.seen.items():
            if seen:
                result[name] = as_data(seen)
                seen.clear()
        return canonicalize(result)

    async def perform(self, op: str, request: Data) -> object:
        match op:
            case "canonicalize" | "fingerprint":
                return getattr(gatewright, op)(**request)
            case "advise":
                return gatewright.advise(**request)
            case "verify_grant":
                return gatewright.verify_grant(**request, clock=lambda: self.now_ms)
            case "parse":
                self.policy = Policy.parse(**request)
                return {"version": self.policy.version, "warnings": self.policy.warnings}
            case "check":
                return self.policy.check(**request)
            case "lint_text":
                return Policy.lint_text(**request)
            case "policy_schema":
                return Policy.schema()
            case "policy.diff":
                return self.policy.diff(Policy.parse(request.pop("text")), **request)
            case "policy.mask" if "baseline" in request:
                baseline = Policy.parse(**request.pop("baseline"))
                return self.policy.mask(**request, baseline=baseline)
            case _ if op.startswith("policy."):
                return getattr(self.policy, op.removeprefix("policy."))(**request)
            case "open":
                await self.open(request)
                return None
            case "run" | "resume":
                function = behaving(request.pop("does"), self.seen["ran"])
                absent = {"args": ...} if op == "run" else {}
                return getattr(self.gw, op)(**absent | request, function=function)
            case "set_policy":
                return self.gw.set_policy(self.policy, **request)
            case "policy":
                return {"version": (await resolved(self.gw.policy())).version}
            case "wait" | "wait_for_gate":
                return getattr(self.gw, op)(**request, timeout=0)
        return getattr(self.gw, op)(**request)

    async def open(self, options: Data) -> None:
        options["policy"] = self.policy if options.get("policy") else None
        for name, seen in (("notify", self.seen["notified"]), ("conflict_lookup", [])):
            if name in options:
                options[name] = behaving(options[name], seen)
        self.gw = await resolved(self.sdk(**options, clock=lambda: self.now_ms))


async def mismatches(sdk: type[Gatewright | AsyncGatewright], lines: list[bytes]) -> list[str]:
    """The first step that differs in each case."""
    found = []
    for case in cases(lines):
        replay = Replay(sdk)
        for index, step in enumerate(case["steps"]):
            if (actual := await replay.step(step)) != step["expect"]:
                place = f"{sdk.__name__}: {case['name']}, step {index + 1} ({step['op']})"
                found.append(f"{place}\n  expected {step['expect']}\n  actual   {actual}")
                break
    return found


def cases(lines: list[bytes]) -> Iterator[Data]:
    return (json.loads(line, object_hook=untagged) for line in lines)


def main(transcripts: Path) -> None:
    # Notifiers fail on purpose.
    logging.getLogger("gatewright").disabled = True
    lines = transcripts.read_bytes().splitlines()
    found = [
        it for sdk in (Gatewright, AsyncGatewright) for it in asyncio.run(mismatches(sdk, lines))
    ]
    print(
        *found[:SHOWN_MISMATCHES], f"{len(lines)} cases, twice each: {len(found)} differ", sep="\n"
    )
    sys.exit(bool(found) or not lines)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else TRANSCRIPTS)
