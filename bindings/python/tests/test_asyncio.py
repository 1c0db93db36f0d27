import asyncio
import functools
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import POLICY, raising, refused
from gatewright import AsyncGatewright, _native, current_execution, verify_grant


class StoreThread:
    """The store in memory behind a thread of its own, which a test can hold up."""

    does_io = True

    def __init__(self, engine):
        self.engine, self.thread = engine, ThreadPoolExecutor(1)

    def dispatch(self, *message):
        assert threading.current_thread() is not threading.main_thread()
        return self.thread.submit(self.engine.dispatch, *message).result()

    def dispatch_later(self, *message):
        self.thread.submit(self.engine.dispatch_later, *message)

    def close(self):
        self.thread.submit(self.engine.close).result()


@pytest.fixture
def stores(monkeypatch):
    opened, engine = [], _native.Engine

    def open_store(*options):
        assert threading.current_thread() is not threading.main_thread()
        opened.append(StoreThread(engine(*options)))
        return opened[-1]

    monkeypatch.setattr(_native, "Engine", open_store)
    return opened


@pytest.fixture(params=["memory", "thread"])
def gw(request):
    if request.param == "thread":
        request.getfixturevalue("stores")
    return AsyncGatewright(POLICY, store="memory")


def in_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


async def approved(gw):
    out = await gw.submit("refund", {"amount": 500}, agent="a")
    await gw.decide(out.pending_id, "approve", approver_id="ana")
    return out.execution_id


@in_loop
async def test_tasks_resume_one_approval_and_it_runs_once(gw):
    runs = []

    async def refund(args):
        await asyncio.sleep(0)
        runs.append(args)

    execution_id = await approved(gw)
    await asyncio.gather(*(gw.resume(execution_id, refund) for _ in range(8)))
    assert runs == [{"amount": 500}]


@in_loop
async def test_each_task_has_its_own_execution_and_grant(gw):
    async def tool(args):
        await asyncio.sleep(0)
        return await current_execution().agrant()

    outs = await asyncio.gather(*(gw.run("t", {"n": n}, tool, agent="a") for n in range(20)))
    for n, out in enumerate(outs):
        claims = verify_grant(out.result, await gw.grant_key(), tool="t", args={"n": n})
        assert claims.execution_id == out.execution_id


@in_loop
async def test_a_plain_function_runs_off_the_loop(gw):
    loop = asyncio.get_running_loop()

    def tool(_):
        asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result(timeout=30)
        return current_execution().grant().count(".")

    assert (await gw.run("t", {}, tool, agent="a")).result == 2
    assert (
        await gw.run("t", {}, lambda _: asyncio.sleep(0, "awaited"), agent="a")
    ).result == "awaited"
    assert (await gw.run("t", {}, raising(StopIteration()), agent="a")).status == "unknown"


@in_loop
async def test_cancelling_a_running_write_leaves_it_unknown(gw):
    started = asyncio.Event()

    async def hang(_):
        started.set()
        await asyncio.Event().wait()

    task = asyncio.create_task(gw.run("write", {}, hang, agent="a"))
    await started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert [it.status for it in await gw.executions()] == ["unknown"]


async def cancel_while_the_store_is_busy(store, operation):
    release = threading.Event()
    store.thread.submit(release.wait)
    task = asyncio.create_task(operation)
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    release.set()


@in_loop
async def test_a_claim_won_for_a_cancelled_task_is_given_up(stores):
    gw = await AsyncGatewright(POLICY, store="memory")
    execution_id = await approved(gw)
    await cancel_while_the_store_is_busy(stores[0], gw.resume(execution_id, pytest.fail))
    out = await gw.wait(execution_id, timeout=30)
    assert (out.status, out.code) == ("failed", "cancelled")


@in_loop
async def test_a_gate_opened_for_a_cancelled_task_is_still_announced(stores):
    inbox = asyncio.Queue()
    gw = await AsyncGatewright(POLICY, store="memory", notify=inbox.put_nowait)
    await cancel_while_the_store_is_busy(stores[0], gw.submit("refund", {"amount": 500}, agent="a"))
    assert (await asyncio.wait_for(inbox.get(), 30)).gate.args == {"amount": 500}


@in_loop
async def test_waiting_holds_no_thread(gw):
    out = await gw.submit("refund", {"amount": 500}, agent="a")
    threads = threading.active_count()
    waiting = asyncio.gather(*(gw.wait(out.execution_id) for _ in range(200)))
    await asyncio.sleep(0.01)
    assert threading.active_count() <= threads
    await gw.decide(out.pending_id, "reject", approver_id="ana")
    assert {out.status for out in await waiting} == {"rejected"}


@in_loop
async def test_changes(gw):
    await approved(gw)
    first, *rest = (await gw.audit()).entries
    seen = []
    async for entry in gw.changes(first.audit_id):
        seen.append(entry)
        if len(seen) == len(rest):
            await gw.close()
    assert seen == rest != []


def test_guards_are_declared_before_any_loop_and_serve_several(gw):
    @gw.guard(agent="a")
    async def refund(amount: int) -> tuple[int, bool]:
        return amount, threading.current_thread() is threading.main_thread()

    @gw.guard(agent="a")
    def blocking() -> bool:
        return threading.current_thread() is threading.main_thread()

    assert inspect.iscoroutinefunction(refund)
    assert {"refund", "blocking"} <= {tool.name for tool in asyncio.run(gw.tools("a"))}
    assert asyncio.run(refund("5")).result == (5, True)
    assert asyncio.run(blocking()).result is False
    assert asyncio.run(gw.resume(asyncio.run(approved(gw)), refund)).result == (500, True)


@in_loop
async def test_opening_and_closing():
    with refused("invalid_policy"):
        await AsyncGatewright("missing.yaml", store="memory")
    unopened = AsyncGatewright(POLICY, store="memory")
    await unopened.close()
    with refused("closed"):
        await unopened.pending()


@in_loop
async def test_a_tool_that_is_running_at_close_has_its_outcome_recorded(gw):
    async def closing(_):
        await gw.close()
        return "sent"

    assert (await gw.run("write", {}, closing, agent="a")).result == "sent"
    with refused("closed"):
        await gw.pending()
