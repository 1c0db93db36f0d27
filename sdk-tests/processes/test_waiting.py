"""Waiting holds no thread, event loop or GIL. bench/stores says how soon a decision is seen."""

import asyncio
import fcntl
import json
import os
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from subprocess import PIPE, Popen

import pytest

from conftest import start
from gatewright import AsyncGatewright

WAITERS = 100


@pytest.mark.parametrize("program", ["waiter.py", "waiter.mjs"])
def test_waiters_and_the_feed_see_another_processs_decisions(gw, store, program):
    held = [gw.submit("pay", {"number": number}, agent="clerk") for number in range(WAITERS)]
    ids = [out.execution_id for out in held]
    with start(program, json.dumps(store), json.dumps(ids), stdout=PIPE, text=True) as waiter:
        assert waiter.stdout.readline() == "ready\n"
        if os.path.exists(threads := f"/proc/{waiter.pid}/task"):
            assert len(os.listdir(threads)) < WAITERS / 4
        for out in held:
            gw.decide(out.pending_id, "approve", approver_id="ana")
        lines = waiter.stdout.read().splitlines()
    assert waiter.returncode == 0
    assert [line for line in lines if "change" in line] == [f"change {it} approved" for it in ids]
    assert {line for line in lines if "wait" in line} == {f"wait {it} approved" for it in ids}


@contextmanager
def locked(store):
    """Stands in for a slow writer."""
    if "namespace" not in store:
        with open(store["store"] + "-lock") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    with Popen(["psql", store["store"], "-XqAt"], stdin=PIPE, stdout=PIPE, text=True) as psql:
        print("BEGIN; SELECT 1 FROM gatewright_stores FOR UPDATE;", file=psql.stdin, flush=True)
        assert psql.stdout.readline() == "1\n"
        yield
        psql.communicate()


def test_a_thread_that_waits_for_the_store_releases_the_gil(gw, store):
    with ThreadPoolExecutor() as pool:
        with locked(store):
            submitted = pool.submit(gw.submit, "note", {}, agent="clerk")
            assert wait([submitted], timeout=0.2).not_done
        assert submitted.result().status == "approved"


@pytest.mark.usefixtures("gw")
def test_asyncio_goes_on_while_the_store_is_locked(store):
    async def main():
        async with AsyncGatewright(**store) as gw:
            await gw.pending()
            with locked(store):
                submitted = asyncio.create_task(gw.submit("note", {}, agent="clerk"))
                await asyncio.sleep(0.2)
                assert not submitted.done()
            assert (await submitted).status == "approved"

    asyncio.run(main())


@pytest.mark.usefixtures("gw")
def test_nodes_event_loop_goes_on_while_the_store_is_locked(store):
    with start("ticker.mjs", json.dumps(store), stdin=PIPE, stdout=PIPE, text=True) as node:
        assert node.stdout.readline() == "opened\n"
        with locked(store):
            node.stdin.close()
            assert node.stdout.readline() == "ticked\n"
        assert node.stdout.readline() == "approved\n"
