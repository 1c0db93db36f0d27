"""Times everything else that users call, in memory, blocking and from asyncio; start-up; and
memory over ten million checks."""

import asyncio
import inspect
import json
import resource
import subprocess
import sys
from collections.abc import Callable
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from gatewright import AsyncGatewright, Gatewright, Policy, canonicalize, fingerprint

ROUNDS = 9
TIMES = 300
CHECKS = 10_000_000
COLD_START = """
import sys, time
text, start = sys.stdin.read(), time.perf_counter()
from gatewright import Policy
Policy.parse(text).check("service0.orders.action0", {})
print((time.perf_counter() - start) * 1000)
"""

inputs = ["node", str(Path(__file__).parent / "check" / "inputs.mjs"), "^small"]
small, large = json.loads(subprocess.check_output(inputs))
steps = {"release": {"trust": "human_confirmed", "gate": {"message": "Release it?"}}}
TEXT, LARGE_TEXT = json.dumps({**small["policy"], "steps": steps}), json.dumps(large["policy"])
POLICY = Policy.parse(TEXT)
CALLS = {POLICY.check(**call).effect: (call["tool"], call["args"]) for call in small["calls"]}
serials = map(str, count())


async def settled(answer: Any) -> Any:
    return await answer if inspect.iscoroutine(answer) else answer


async def microseconds(operation: Callable[[], object], times: int, answers: list[Any]) -> float:
    start = perf_counter()
    for _ in range(times):
        answers.append(await settled(operation()))
    return (perf_counter() - start) * 1e6 / times


def cold_start_ms() -> float:
    return float(subprocess.check_output([sys.executable, "-c", COLD_START], input=TEXT, text=True))


def order(
    supplier: str, max_total: float, currency: str, region: str, urgent: bool, note: str
) -> dict[str, int]:
    return {"order_id": 7}


async def one_round(kind: Any) -> dict[str, float]:
    gw = await settled(kind(POLICY, store="memory"))
    (tool, args), held = CALLS["allow"], CALLS["require_approval"]
    guarded = gw.guard(tool, agent="purchasing")(order)
    await settled(guarded(**args))
    waiting: list[Any] = []
    operations: dict[str, Callable[[], object]] = {
        "canonicalize": lambda: canonicalize(args),
        "fingerprint": lambda: fingerprint(args),
        "check": lambda: POLICY.check(tool, args),
        "explain": lambda: POLICY.explain(tool, args),
        "run": lambda: gw.run(tool, args, lambda _: {"order_id": 7}, agent="purchasing"),
        "guard": lambda: guarded(**args),
        "submit": lambda: gw.submit(*held, agent="purchasing", idempotency_key=next(serials)),
        "pending, 10": lambda: gw.pending(limit=10),
        "decide": lambda: gw.decide(waiting.pop().pending_id, "approve", approver_id="ana"),
        "audit, 10": lambda: gw.audit(limit=10),
        "evaluate": lambda: gw.evaluate("send", actor_id="mailer", risk_tier="r2"),
        "open_gate": lambda: gw.open_gate(next(serials), "release"),
    }
    times = {
        f"{name}, µs": await microseconds(operation, TIMES, waiting if name == "submit" else [])
        for name, operation in operations.items()
    }
    texts: list[str] = []
    exporting = await microseconds(gw.gating_state_snapshot, 1, texts)
    restoring = await microseconds(lambda: Gatewright(snapshot=texts[0]).close(), 1, [])
    loading = await microseconds(lambda: Policy.parse(LARGE_TEXT), 1, [])
    await settled(gw.close())
    return {
        **times,
        "snapshot, MB/s": len(texts[0]) / exporting,
        "restore, MB/s": len(texts[0]) / restoring,
        "load 10,000 rules, ms": loading / 1000,
        "import, load 100 rules, check, ms": cold_start_ms(),
    }


def peaks_over_checks() -> list[int]:
    peaks = []
    for _ in range(5):
        for tool, args in islice(cycle(CALLS.values()), CHECKS // 5):
            POLICY.check(tool, args)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000)
    return peaks


async def main() -> None:
    print(f"Python, peak MB after each 2,000,000 checks: {peaks_over_checks()}")
    kinds = Gatewright, AsyncGatewright
    rounds = [[await one_round(kind) for kind in kinds] for _ in range(ROUNDS)]
    print(f"{'':<36}{'blocking':>10}{'asyncio':>10}")
    for row in rounds[0][0]:
        figures = (median(each[row] for each in column) for column in zip(*rounds, strict=True))
        print(f"{row:<36}" + "".join(f"{figure:>10.1f}" for figure in figures))


asyncio.run(main())
