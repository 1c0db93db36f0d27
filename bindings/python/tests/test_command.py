"""The command as Python's script runs it. What it does is tested in `cli/tests`."""

import json
import signal
import subprocess
import sys
import sysconfig
from importlib.resources import files
from pathlib import Path

import pytest

from conftest import ROOT, python
from gatewright import Policy, fingerprint

SCRIPT = Path(sysconfig.get_path("scripts")) / "gatewright"
EXAMPLE = ROOT / "examples/policies/coding-agent"


def test_the_script_passes_on_arguments_output_and_the_exit_code():
    call = [SCRIPT, "check", "shell", '{"command": "make é"}', "--json"]
    done = subprocess.run(call, cwd=EXAMPLE, capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["args"]) == (3, {"command": "make é"})


def test_the_package_runs_as_a_module():
    assert python("-m", "gatewright", "fingerprint", "[1.0]") == fingerprint([1]) + "\n"


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signal")
def test_ctrl_c_ends_a_server():
    with subprocess.Popen(
        [SCRIPT, "rpc", "--store", "memory"],
        cwd=EXAMPLE,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        # A shell has a job in the background ignore it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "pending"}\n')
        assert json.loads(server.stdout.readline())["result"] == []
        server.send_signal(signal.SIGINT)
        assert server.wait(timeout=60) == -signal.SIGINT


def test_the_schema_is_shipped():
    assert json.loads((files("gatewright") / "policy.schema.json").read_bytes()) == Policy.schema()
