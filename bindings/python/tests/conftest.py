import subprocess
import sys
from pathlib import Path

import pytest

from gatewright import Gatewright, GatewrightError, Policy

ROOT = Path(__file__).parents[3]
POLICY = Policy.parse("""
tools:
  lookup: { kind: read }
  slow: { lease_seconds: 1 }
  narrow: { output: [id] }
rules:
  - { id: big, tool: refund, when: { args.amount: { gt: 100 } }, effect: require_approval }
  - { id: rest, tool: "*", effect: allow }
""")


@pytest.fixture
def gw():
    with Gatewright(POLICY, store="memory") as gw:
        yield gw


def approved(gw, args=None):
    out = gw.submit("refund", args or {"amount": 500}, agent="support")
    gw.decide(out.pending_id, "approve", approver_id="ana")
    return out.execution_id


def refused(code):
    return pytest.raises(GatewrightError, check=lambda error: error.code == code)


def raising(error):
    def function(*_):
        raise error

    return function


def python(*arguments, cwd=ROOT):
    """What another interpreter prints, if it ends cleanly."""
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", timeout=900
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout
