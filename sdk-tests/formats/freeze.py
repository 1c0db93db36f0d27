"""Fills the folder of a new format from its `policy.yaml`. A folder is never filled twice.

python sdk-tests/formats/freeze.py sdk-tests/formats/2
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from gatewright import Gatewright, Policy, canonicalize, current_execution, fingerprint

KEY = "ab" * 32
VIEWS = ["audit", "budgets", "checkpoint", "conflicts", "executions", "pending", "remembered"]
VALUES: list[object] = [
    *(None, True, "", [], {}, 0, -0.0, 0.1, 1e-7, 1e21, 5e-324, 123456.789, 2**53 + 1, 2**64 - 1),
    '"\\/\b\f\n\r\t\x00\x7f\u2028',
    "\u00a0 e\u0301 \u212b \ufb01 \U0001f600\n",
    {"b": 1, "a": [{"z": None, "": 2}], "\uff21": 3, "\U0001f600": 4, "e\u0301": " x ", "10": 5},
]


def views(gw: Gatewright) -> dict[str, Any]:
    def data(answer: Any) -> Any:
        return [*map(data, answer)] if isinstance(answer, list) else answer.to_dict()

    seen = {name: data(getattr(gw, name)()) for name in VIEWS}
    return {**seen, "tools": data(gw.tools("batch"))}


def time_out(_: object) -> None:
    raise TimeoutError


def live(gw: Gatewright) -> dict[str, Any]:
    """Leaves a record in each table, and calls in the states that must last."""

    def pay(amount: int, *approvers: str) -> Any:
        args = {"payee": " Acme ", "amount": amount, "pin": "4711"}
        call = gw.submit("pay", args, agent="clerk", on_behalf_of="lee", rationale="the rent")
        for approver in approvers:
            gw.decide(str(call.pending_id), "approve", approver_id=approver)
        return call

    gw.register_tool("mail", {"properties": {"to": {"type": "string"}}})
    gw.set_enabled(False, person="kim")
    gw.set_conflict("acme", "terms", reason="two versions")
    grant = gw.run("note", {}, lambda _: current_execution().grant(), agent="batch").result
    gw.run("lookup", {}, lambda _: {"id": 2**53 + 1}, agent="batch", idempotency_key="once")
    gw.run("note", {"text": "lost"}, time_out, agent="batch")
    gw.submit("erase", {}, agent="batch")
    mail = gw.submit("mail", {"to": "kim@example.org"}, agent="batch")
    gw.decide(str(mail.pending_id), "approve", approver_id="ana", remember_seconds=3600)
    gw.evaluate("close_account", actor_id="batch", risk_tier="r0", entity="zenith", topic="terms")
    gw.open_gate("run-1", "ship", values={"order": {"id": 7}})
    half, whole = pay(2000, "ana"), pay(3000, "ana", "raj")
    return {"grant": grant, "half_voted": half.pending_id, "approved": whole.execution_id}


def dump_from_postgres(snapshot: str, now_ms: int) -> str:
    script, pipe = Path(__file__).parents[1] / "postgres.sh", subprocess.PIPE
    with subprocess.Popen([script], stdin=pipe, stdout=pipe, text=True) as server:
        url = server.stdout.readline().strip() if server.stdout else ""
        Gatewright(snapshot=snapshot, store=url, key=KEY, clock=lambda: now_ms).close()
        dump = subprocess.check_output(["pg_dump", "--no-owner", url], text=True)
    # An older psql does not know these two commands.
    return re.sub(r"(?m)^\\(un)?restrict .*", "", dump)


def main(folder: Path) -> None:
    store, policy = folder / "store.db", Policy.load(folder / "policy.yaml")
    store.touch(exist_ok=False)
    Gatewright(policy, store=store).close()
    issue = ["token", "issue", "--agent", "batch", "--store", str(store)]
    subprocess.run([sys.executable, "-m", "gatewright", *issue], check=True, capture_output=True)
    now_ms = int(time.time() * 1000)
    with Gatewright(store=store, clock=lambda: now_ms) as gw:
        meaning = {"now_ms": now_ms, "version": policy.version, **live(gw), "views": views(gw)}
        snapshot = gw.gating_state_snapshot()
    vectors = [
        {"value": value, "normalize": it}
        | {"text": canonicalize(value, normalize=it), "hash": fingerprint(value, normalize=it)}
        for value in VALUES
        for it in (False, True)
    ]
    for name, text in {
        "snapshot.json": snapshot,
        "postgres.sql": dump_from_postgres(snapshot, now_ms),
        "meaning.json": json.dumps(meaning, indent=1),
        "fingerprints.jsonl": "\n".join(map(json.dumps, vectors)),
    }.items():
        (folder / name).write_text(text + "\n", encoding="utf-8")
    for leftover in folder.glob("store.db?*"):
        leftover.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
