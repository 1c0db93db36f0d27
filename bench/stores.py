"""Times the durable stores from Python, beside bare commits to the same disk and server.

    python bench/stores.py [commits] [processes] [size]

`size` fills a store with 100,000 open gates and 1,000,000 audit entries, which takes minutes.
"""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from multiprocessing import Barrier, Process
from multiprocessing.synchronize import Barrier as StartingLine
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import psycopg

from gatewright import Gatewright, Policy

ROOT = Path(__file__).parents[1]
ROUNDS = 15
TIMES_PER_ROUND = 40
CALLS_PER_RACE = 3200
OPEN_GATES = 100_000
AUDIT_ENTRIES = 1_000_000
POLICY = Policy.parse(f"""
defaults: {{ max_pending: {2 * OPEN_GATES} }}
tools: {{ lookup: {{ kind: read }} }}
rules:
  - {{ tool: pay, effect: require_approval }}
  - {{ tool: [lookup, note], effect: allow }}
""")

Options = dict[str, Any]
Work = Callable[[], object]
serials = count()


class Site:
    """Where stores are made: a folder for SQLite, or a Postgres URL."""

    def __init__(self, name: str, place: str) -> None:
        self.name, self.place = name, place

    def new_store(self) -> Options:
        if self.name == "SQLite":
            return {"store": f"{self.place}/{next(serials)}.db"}
        return {"store": self.place, "key": "ab" * 32, "namespace": str(next(serials))}

    def bare_commit(self) -> Work:
        """A transaction that adds one small row, as durably as a store's does."""
        row = (os.urandom(400),)
        if self.name == "SQLite":
            file = sqlite3.connect(f"{self.place}/bare.db", isolation_level=None)
            file.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            file.execute("CREATE TABLE bare (id INTEGER PRIMARY KEY, body BLOB)")

            def commit() -> None:
                file.execute("BEGIN IMMEDIATE")
                file.execute("INSERT INTO bare (body) VALUES (?)", row)
                file.execute("COMMIT")
        else:
            server = psycopg.connect(self.place, autocommit=True, prepare_threshold=0)
            server.execute("CREATE TABLE bare (id serial PRIMARY KEY, body bytea)")

            def commit() -> None:
                with server.transaction():
                    server.execute("INSERT INTO bare (body) VALUES (%s)", row)

        return commit


@contextmanager
def sites() -> Iterator[list[Site]]:
    script, pipe = ROOT / "sdk-tests" / "postgres.sh", subprocess.PIPE
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen([script], stdin=pipe, stdout=pipe, text=True) as postgres,
    ):
        url = postgres.stdout.readline().strip() if postgres.stdout else ""
        if not url:
            print("Postgres is not installed, so it is left out")
        yield [Site("SQLite", folder), *([Site("Postgres", url)] if url else [])]


def args() -> dict[str, object]:
    return {"payee": "Acme Ltd", "amount": 1250.5, "currency": "EUR", "invoice": next(serials)}


def tool(_: object) -> dict[str, int]:
    return {"id": 7}


def approval(gw: Gatewright) -> None:
    """Four commits: submit, approve, claim and complete."""
    held = gw.submit("pay", args(), agent="clerk")
    gw.decide(str(held.pending_id), "approve", approver_id="ana")
    if gw.resume(held.execution_id, tool).status != "succeeded":
        sys.exit("an approved call did not run")


def microseconds(work: Work) -> float:
    start = perf_counter()
    for _ in range(TIMES_PER_ROUND):
        work()
    return (perf_counter() - start) * 1e6 / TIMES_PER_ROUND


def compare(label: str, base: Work, ours: Work) -> None:
    rounds = [(microseconds(base), microseconds(ours)) for _ in range(ROUNDS)]
    base_time, our_time = map(median, zip(*rounds, strict=True))
    ratio = median(ours / base for base, ours in rounds)
    print(f"{label:<44}{base_time:>10.0f}{our_time:>10.0f}{ratio:>8.2f}", flush=True)


def commits(site: Site) -> None:
    gw, commit = Gatewright(POLICY, **site.new_store()), site.bare_commit()
    memory = Gatewright(POLICY, store="memory")

    def bare(times: int) -> Work:
        return lambda: [commit() for _ in range(times)]

    def allowed(name: str) -> Work:
        return lambda: gw.run(name, args(), tool, agent="clerk")

    def floor() -> None:
        """What no store could beat: it encodes, indexes and locks nothing."""
        held = memory.submit("pay", args(), agent="clerk")
        commit()
        memory.decide(str(held.pending_id), "approve", approver_id="ana")
        commit()
        memory.resume(held.execution_id, lambda given: (commit(), tool(given))[1])
        commit()

    print(f"{site.name:<44}{'bare µs':>10}{'ours µs':>10}{'ratio':>8}")
    compare("  submit, approve, claim, complete (4)", bare(4), lambda: approval(gw))
    compare("  the same in memory, and bare commits (4)", bare(4), floor)
    compare("  run an allowed write (2)", bare(2), allowed("note"))
    compare("  run an allowed read (2)", bare(2), allowed("lookup"))


def race(store: Options, calls: int, line: StartingLine) -> None:
    gw, agent = Gatewright(**store), f"clerk-{os.getpid()}"
    line.wait()
    for _ in range(calls):
        if gw.run("note", args(), tool, agent=agent).status != "succeeded":
            line.abort()
    line.wait()


def processes(site: Site) -> None:
    for number in (1, 4, 16):
        store, line = site.new_store(), Barrier(number + 1)
        Gatewright(POLICY, **store).close()
        share = (store, CALLS_PER_RACE // number, line)
        racers = [Process(target=race, args=share) for _ in range(number)]
        for racer in racers:
            racer.start()
        line.wait()
        start = perf_counter()
        line.wait()
        rate = CALLS_PER_RACE / (perf_counter() - start)
        print(f"{site.name}, {number} processes: {rate:.0f} allowed calls a second", flush=True)
        for racer in racers:
            racer.join()


def large_snapshot() -> str:
    """Made on a disk in memory where there is one, since the store `memory` forgets its audit."""
    with (
        TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as folder,
        Gatewright(POLICY, store=f"{folder}/large.db") as gw,
    ):
        for _ in range(OPEN_GATES):
            gw.submit("pay", args(), agent="clerk")
        while gw.checkpoint().sequence < AUDIT_ENTRIES:
            for _ in range(1000):
                gw.submit("unlisted", {}, agent="clerk")
        return gw.gating_state_snapshot()


def size(site: Site, snapshot: str) -> None:
    stores = site.new_store(), site.new_store()
    empty, full = Gatewright(POLICY, **stores[0]), Gatewright(snapshot=snapshot, **stores[1])
    for _ in range(10):
        empty.submit("pay", args(), agent="clerk")
    operations: dict[str, Callable[[Gatewright, Options], object]] = {
        "open and close": lambda _, store: Gatewright(**store).close(),
        "submit, approve, claim, complete": lambda gw, _: approval(gw),
        "pending, 10": lambda gw, _: gw.pending(limit=10),
        "audit, 10": lambda gw, _: gw.audit(limit=10),
    }
    print(f"{site.name:<44}{'empty µs':>10}{'full µs':>10}{'ratio':>8}")
    for label, operation in operations.items():
        compare(
            f"  {label}", partial(operation, empty, stores[0]), partial(operation, full, stores[1])
        )


def main() -> None:
    parts = sys.argv[1:] or ["commits", "processes", "size"]
    with sites() as all_sites:
        for name, part in {"commits": commits, "processes": processes}.items():
            for site in all_sites if name in parts else ():
                part(site)
        if "size" in parts:
            snapshot = large_snapshot()
            for site in all_sites:
                size(site, snapshot)


if __name__ == "__main__":
    main()
