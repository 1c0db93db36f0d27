"""Eight processes submit, decide and resume the same calls, and are killed as they do.

RACE_APPROVALS=1000 gives the full form.
"""

import json
import os
import random
import signal
import time
from collections import Counter, defaultdict

from conftest import start
from gatewright import Gatewright, Policy

APPROVALS = int(os.environ.get("RACE_APPROVALS", "100"))
CALLS_PER_MINUTE = 40
POLICY = Policy.parse(f"""
tools:
  pay: {{ lease_seconds: 2 }}
limits: {{ calls_per_minute: {CALLS_PER_MINUTE} }}
rules:
  - {{ tool: pay, effect: require_approval, gate: {{ quorum: 2 }} }}
  - {{ tool: ping, effect: allow }}
""")


def read_facts(log):
    facts = defaultdict(list)
    for line in log.read_text().split("\n")[:-1]:
        kind, *rest = json.loads(line)
        facts[kind].append(rest)
    return facts


def race(store, log):
    """Gives how many processes were killed."""
    is_file = "namespace" not in store
    files = [store["store"] + end for end in ("", "-wal", "-shm", "-lock") if is_file]
    files = list(filter(os.path.exists, files))

    def enter(lane):
        # Each person votes from a process in either language.
        first = max((number for number, _ in read_facts(log)["saw"]), default=0)
        orders = {"store": store, "log": str(log), "files": files, "person": f"person-{lane // 2}"}
        orders |= {"first": first, "end": APPROVALS}
        return start(["racer.py", "racer.mjs"][lane % 2], json.dumps(orders))

    chance, kills, gives_up_at = random.Random(4), 0, time.monotonic() + 120 + APPROVALS
    racers = [enter(lane) for lane in range(8)]
    try:
        while any(racer.poll() != 0 for racer in racers):
            assert time.monotonic() < gives_up_at
            time.sleep(chance.uniform(0, 0.6))
            chance.choice(racers).kill()
            for lane, racer in enumerate(racers):
                assert racer.poll() in (None, 0, -signal.SIGKILL)
                if racer.returncode == -signal.SIGKILL:
                    racers[lane], kills = enter(lane), kills + 1
    finally:
        for racer in racers:
            racer.kill()
            racer.wait()
    return kills


def whole_audit(gw):
    cursor = "gate-audit-"
    while (page := gw.audit(after_audit_id=cursor, limit=500)).entries:
        yield from page.entries
        cursor = page.next_cursor


def test_no_call_runs_twice_and_nothing_acknowledged_is_lost(store, tmp_path):
    log = tmp_path / "log"
    log.touch()
    with Gatewright(POLICY, **store):
        kills = race(store, log)
    facts = read_facts(log)

    ids = dict(facts["submitted"])
    assert len({tuple(fact) for fact in facts["submitted"]}) == len(ids) == APPROVALS
    runs = Counter(number for [number] in facts["began"])
    assert max(runs.values()) == 1

    with Gatewright(**store) as gw:
        statuses = {number: gw.wait(ids[number], timeout=10).status for number in ids}
        audit = list(whole_audit(gw))
        assert gw.verify().ok
    ended = {number for [number] in facts["ended"]}
    succeeded = {number for number, status in statuses.items() if status == "succeeded"}
    assert set(statuses.values()) == {"succeeded", "unknown"}
    assert {number for number, status in facts["saw"] if status == "succeeded"} <= succeeded
    assert succeeded <= ended < set(runs)

    voters, claims = defaultdict(set), Counter()
    for entry in audit:
        if entry.detail.approver_id:
            voters[entry.execution_id].add(entry.detail.approver_id)
        if entry.event_type == "call_claimed":
            assert len(voters[entry.execution_id]) == 2
            claims[entry.execution_id] += 1
    assert claims == Counter(ids.values())
    assert all(person in voters[ids[number]] for number, person in facts["voted"])

    pings = [entry.timestamp_ms for entry in audit if entry.event_type == "call_allowed"]
    assert len(pings) >= CALLS_PER_MINUTE
    later = pings[CALLS_PER_MINUTE:]
    assert all(last - first >= 60_000 for first, last in zip(pings, later, strict=False))
    print(f"{kills} kills, {len(runs)} runs, {Counter(statuses.values())}, {len(audit)} entries")
