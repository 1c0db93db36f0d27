import os
import pwd
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from conftest import POLICY, approved, forked, unavailable
from gatewright import Gatewright


@pytest.fixture
def store(tmp_path):
    return {"store": str(tmp_path / "state.db")}


def set_room(size):
    """No file of this process can be written past `size`, as on a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_full_disk_stops_a_claim_and_loses_nothing(gw):
    execution_id = approved(gw)

    def work():
        runs = []
        gw.pending()
        set_room(0)
        with unavailable("state.db"):
            gw.resume(execution_id, runs.append)
        assert (runs, gw.status(execution_id).status) == ([], "approved")
        set_room(resource.RLIM_INFINITY)
        assert gw.resume(execution_id, runs.append).status == "succeeded"

    forked(work)()
    assert gw.verify().ok


def test_a_disk_that_fills_while_the_tool_runs_leaves_the_call_unknown(gw):
    execution_id = approved(gw)

    def work():
        with unavailable(f"the tool has run, and {execution_id} will be `unknown`"):
            gw.resume(execution_id, lambda _: set_room(0))

    forked(work)()
    assert gw.wait(execution_id, timeout=10).status == "unknown"
    assert gw.resume(execution_id, pytest.fail).status == "unknown"


def test_a_read_only_directory_is_refused_and_its_store_kept():
    def work():
        if os.geteuid() == 0:
            os.setuid(pwd.getpwnam("nobody").pw_uid)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "policy.yaml").write_text("rules: []")
            with Gatewright(POLICY, store=folder / "state.db") as gw:
                execution_id = approved(gw)

            folder.chmod(0o500)
            with unavailable("Permission denied.*GATEWRIGHT_STORE"):
                Gatewright(folder / "policy.yaml")
            with unavailable("state.db"), Gatewright(store=folder / "state.db") as gw:
                gw.claim(execution_id)
            folder.chmod(0o700)
            with Gatewright(store=folder / "state.db") as gw:
                assert gw.status(execution_id).status == "approved"

    forked(work)()


def test_a_process_that_reads_its_own_database_stays_in_step_with_others(gw, store, tmp_path):
    def claims_elsewhere(execution_id):
        program = (
            "import sys, gatewright\n"
            "with gatewright.Gatewright(store=sys.argv[1]) as gw:\n"
            "    print(gw.claim(sys.argv[2]).token is not None)"
        )
        command = [sys.executable, "-c", program, store["store"], execution_id]
        return subprocess.check_output(command, text=True) == "True\n"

    for number in range(4):
        execution_id = approved(gw, number)
        # This drops every POSIX lock that the process has on these files.
        for path in tmp_path.iterdir():
            path.read_bytes()
        if number % 2:
            assert (bool(gw.claim(execution_id).token), claims_elsewhere(execution_id)) == (1, 0)
        else:
            assert (claims_elsewhere(execution_id), bool(gw.claim(execution_id).token)) == (1, 0)
    assert gw.verify().ok


def test_the_file_alone_is_the_whole_store_once_it_is_closed(gw, store, tmp_path):
    execution_id = approved(gw)
    gw.close()
    with Gatewright(store=shutil.copy(store["store"], tmp_path / "copy.db")) as copy:
        assert copy.status(execution_id).status == "approved"
