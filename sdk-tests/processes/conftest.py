"""Stores that several processes share. These tests need both the npm and the Python package."""

import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from gatewright import Gatewright, GatewrightError, Policy

HERE = Path(__file__).parent
KEY = "ab" * 32
POLICY = Policy.parse("""
tools:
  pay: { lease_seconds: 2 }
rules:
  - { tool: pay, effect: require_approval }
  - { tool: note, effect: allow }
""")


class Postgres:
    def __init__(self, script):
        self._script = script
        self.url = script.stdout.readline().strip()
        self._namespaces = count()

    def order(self, order):
        print(order, file=self._script.stdin, flush=True)
        assert self._script.stdout.readline() == "done\n"

    def sql(self, statement):
        subprocess.run(["psql", self.url, "-Xqc", statement], check=True)

    def new_store(self):
        return {"store": self.url, "key": KEY, "namespace": str(next(self._namespaces))}


@contextmanager
def started_postgres(*arguments, **variables):
    with subprocess.Popen(
        [HERE.parent / "postgres.sh", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, **variables},
    ) as script:
        server = Postgres(script)
        if not server.url:
            assert script.wait() == 0, "Postgres did not start"
            pytest.skip("Postgres is not installed")
        yield server


@pytest.fixture(scope="session")
def postgres():
    with started_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    """The options that name a new store."""
    if request.param == "sqlite":
        return {"store": str(tmp_path / "state.db")}
    return request.getfixturevalue("postgres").new_store()


@pytest.fixture
def gw(store):
    with Gatewright(POLICY, **store) as gw:
        yield gw


def approved(gw, number=0):
    out = gw.submit("pay", {"number": number}, agent="clerk")
    gw.decide(out.pending_id, "approve", approver_id="ana")
    return out.execution_id


def unavailable(words):
    return pytest.raises(
        GatewrightError, match=words, check=lambda error: error.code == "store_unavailable"
    )


def start(program, *arguments, **options):
    interpreter = "node" if program.endswith(".mjs") else sys.executable
    return subprocess.Popen([interpreter, HERE / program, *map(str, arguments)], **options)


def forked(work):
    """Runs `work` in a child, and gives a function that waits for it to succeed."""
    child = os.fork()
    if child == 0:
        try:
            work()
            os._exit(0)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            sys.stderr.flush()
            os._exit(1)

    def join():
        assert os.waitpid(child, 0)[1] == 0

    return join
