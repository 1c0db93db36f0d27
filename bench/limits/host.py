"""Runs one probe, in a thread with a stack of the given size, and prints what came of it."""

import json
import sys
import threading
from pathlib import Path
from time import perf_counter
from typing import Any

from gatewright import Gatewright, GatewrightError, Policy

ALLOW = Policy.parse("rules: [{ tool: afterwards, effect: allow }]")


def expanded(value: Any) -> Any:
    if isinstance(value, dict) and "$nested" in value:
        (depth, key), value = value["$nested"], 0
        for _ in range(depth):
            value = {key: value}
    return value


def send(gw: Gatewright, name: str, request: dict[str, Any]) -> Any:
    if name == "run":
        return gw.run("t", {}, lambda _: request["result"], agent="a")
    return getattr(gw, name)(**request)


def answer(gw: Gatewright, policy: str, requests: list[tuple[str, dict[str, Any]]]) -> str:
    try:
        gw.set_policy(Policy.parse(policy))
        answers = [send(gw, name, request) for name, request in requests]
        return json.dumps(answers[-1].to_dict()) if answers else "loaded"
    except GatewrightError as error:
        return f"{error.code}: {error}"


def main() -> None:
    policy, requests = json.loads(Path(sys.argv[2]).read_bytes())
    for _, request in requests:
        request.update({field: expanded(value) for field, value in request.items()})

    def run() -> None:
        gw, start = Gatewright(ALLOW, store="memory"), perf_counter()
        words = answer(gw, policy, requests)
        milliseconds = (perf_counter() - start) * 1000
        gw.set_policy(ALLOW)
        print(json.dumps([milliseconds, words, gw.submit("afterwards", {}, agent="a").status]))

    threading.stack_size(int(sys.argv[1]))
    threading.Thread(target=run).start()


main()
