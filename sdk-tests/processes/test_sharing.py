"""Forks and threads, which share more than separate programs do."""

import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from conftest import approved, forked, start

CALLS = 20


def test_forked_children_run_each_call_once_under_epochs_of_their_own(gw, tmp_path):
    ids, log = [approved(gw, number) for number in range(CALLS)], tmp_path / "log"
    is_done = threading.Event()

    def pay(args):
        with log.open("a") as file:
            file.write(f"{args['number']}\n")

    def work():
        gw.submit("note", {}, agent="worker")
        for execution_id in ids:
            gw.resume(execution_id, pay)

    def keep_busy():
        while not is_done.is_set():
            gw.submit("note", {}, agent="busy")

    with ThreadPoolExecutor() as pool:
        # So each fork comes in the middle of an operation.
        busy = pool.submit(keep_busy)
        children = [forked(lambda: (work(), gw.close())) for _ in range(4)]
        is_done.set()
        busy.result()
    work()
    for join in children:
        join()

    assert sorted(map(int, log.read_text().split())) == list(range(CALLS))
    assert len({entry.execution_id.split("-")[2] for entry in gw.executions(agent="worker")}) == 5
    assert gw.verify().ok


def test_a_child_keeps_no_lock_of_a_parent_that_is_killed(gw):
    child_waits, release = os.pipe()

    def parent():
        def keep_busy():
            while True:
                gw.submit("note", {}, agent="busy")

        gw.pending()
        threading.Thread(target=keep_busy).start()
        forked(lambda: (os.close(release), os.read(child_waits, 1)))
        os.kill(os.getpid(), signal.SIGKILL)

    if (pid := os.fork()) == 0:
        parent()
    os.waitpid(pid, 0)
    try:
        assert gw.resume(approved(gw), lambda _: 1).status == "succeeded"
    finally:
        os.close(release)
        os.close(child_waits)


def test_python_threads_run_each_call_once(gw):
    ids, runs = [approved(gw, number) for number in range(CALLS)], []
    with ThreadPoolExecutor(8) as pool:
        attempts = [execution_id for execution_id in ids for _ in range(8)]
        list(pool.map(lambda it: gw.resume(it, lambda args: runs.append(args["number"])), attempts))
    assert sorted(runs) == list(range(CALLS))


def test_nodes_worker_threads_run_each_call_once(gw, store):
    ids = [approved(gw, number) for number in range(CALLS)]
    node = start("threads.mjs", json.dumps(store), json.dumps(ids), stdout=subprocess.PIPE)
    runs = node.communicate(timeout=120)[0].split()
    assert (node.returncode, sorted(map(int, runs))) == (0, list(range(CALLS)))
    assert gw.verify().ok
