import dataclasses
import functools
import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import POLICY, approved, python, raising, refused
from gatewright import Gatewright, Outcome, ToolError, current_execution


def test_eight_threads_resume_one_approval_and_it_runs_once(gw):
    runs, barrier = [], threading.Barrier(8)

    def refund(args):
        runs.append(args)
        time.sleep(0.001)
        return "refunded"

    def resume(execution_id):
        barrier.wait()
        return gw.resume(execution_id, refund).status

    with ThreadPoolExecutor(8) as pool:
        for amount in range(101, 151):
            statuses = set(pool.map(resume, [approved(gw, {"amount": amount})] * 8))
            assert {"succeeded"} <= statuses <= {"succeeded", "running"}
    assert runs == [{"amount": amount} for amount in range(101, 151)]


def test_what_was_approved_is_what_runs(gw):
    args = {"amount": 2**53 + 1, "to": ["lee"], "note": "  x\n"}
    execution_id = approved(gw, args)
    args["to"].append("eve")
    gw.executions()[0].args["to"].append("eve")
    assert gw.resume(execution_id, lambda args: args).result == {**args, "to": ["lee"]}


@pytest.mark.parametrize(
    ("tool", "error", "expected"),
    [
        ("write", ToolError("declined", "no funds"), ("failed", "declined", "no funds")),
        ("lookup", OSError("bad \udc80 byte"), ("failed", "tool_error", "bad \\udc80 byte")),
        ("lookup", TimeoutError(), ("failed", "tool_error", "TimeoutError")),
    ],
)
def test_an_exception_becomes_the_outcome(gw, tool, error, expected):
    out = gw.run(tool, {}, raising(error), agent="a")
    assert (out.status, out.code, out.message) == expected


@pytest.mark.parametrize("error", [TimeoutError(), StopIteration()])
def test_a_write_that_may_have_happened_is_not_sent_again(gw, error):
    first = gw.run("write", {}, raising(error), agent="a")
    assert first.status == "unknown"
    assert gw.run("write", {}, pytest.fail, agent="a") == first
    assert gw.reconcile(first.execution_id, "succeeded", result=(1,)).result == [1]


def test_classify():
    gw = Gatewright(POLICY, store="memory", classify=lambda error: error.args[0])
    for status, expected in [("failed", "failed"), (None, "unknown")]:
        assert gw.run("write", {}, raising(OSError(status)), agent="a").status == expected
    with refused("invalid_request"):
        gw.run("other", {}, raising(OSError("fine")), agent="a")
    assert gw.executions()[-1].status == "unknown"


def test_an_interruption_is_recorded_and_raised_again():
    gw = Gatewright(POLICY, store="memory", classify=lambda _: "failed")
    with pytest.raises(KeyboardInterrupt):
        gw.run("write", {}, raising(KeyboardInterrupt()), agent="a")
    assert [it.status for it in gw.executions()] == ["unknown"]


def test_a_result_that_cannot_be_stored_is_still_a_success(gw):
    out = gw.run("write", {}, lambda _: object(), agent="a")
    assert (out.status, out.code, out.result) == ("succeeded", "result_not_stored", None)


async def coroutine_function(args):
    pass


def generator_function(args):
    yield


class AsyncCallable:
    async def __call__(self, args):
        pass


@pytest.mark.parametrize(
    "function",
    [
        coroutine_function,
        functools.partial(coroutine_function),
        AsyncCallable(),
        AsyncCallable().__call__,
        generator_function,
        None,
    ],
)
def test_a_function_that_would_not_run_is_refused_before_the_claim(gw, function):
    execution_id = approved(gw)
    before = gw.checkpoint()
    with refused("invalid_request"):
        gw.resume(execution_id, function)
    with refused("invalid_request"):
        gw.run("write", {}, function, agent="a")
    assert gw.checkpoint() == before


def test_a_hidden_coroutine_is_no_success(gw):
    with refused("invalid_request"):
        gw.run("write", {}, lambda args: coroutine_function(args), agent="a")
    assert [it.status for it in gw.executions()] == ["failed"]


def test_a_tool_knows_its_execution_also_around_another(gw):
    def outer(_):
        inner = gw.run("inner", {}, lambda _: current_execution().execution_id, agent="a")
        assert inner.result == inner.execution_id
        return current_execution().execution_id

    out = gw.run("outer", {}, outer, agent="a")
    assert out.result == out.execution_id
    with refused("invalid_request"):
        current_execution()


def test_a_lease_is_renewed_while_the_tool_runs():
    now_ms, asked = 1_000_000, threading.Semaphore(0)

    def clock():
        now = now_ms
        if threading.current_thread() is not threading.main_thread():
            asked.release()
        return now

    def outlast_the_lease(_):
        nonlocal now_ms
        for _ in range(2):
            now_ms += 600
            # The first renewal to begin from now on has ended once the second begins.
            while asked.acquire(blocking=False):
                pass
            assert all(asked.acquire(timeout=30) for _ in range(2))
        return gw.status(current_execution().execution_id).status

    gw = Gatewright(POLICY, store="memory", clock=clock)
    gw.run("write", {}, lambda _: "a longer lease comes first", agent="a")
    unrenewed = gw.claim(gw.submit("slow", {"n": 1}, agent="a").execution_id)
    assert gw.run("slow", {}, outlast_the_lease, agent="a").result == "running"
    assert gw.status(unrenewed.execution_id).code == "lease_expired"


def test_a_running_tool_does_not_keep_the_process_alive():
    script = """if True:
        import threading, gatewright
        gw = gatewright.Gatewright(gatewright.Policy.parse(TEXT), store="memory")
        started = threading.Event()
        def forever(_):
            started.set()
            threading.Event().wait()
        threading.Thread(target=lambda: gw.run("slow", {}, forever, agent="a"), daemon=True).start()
        print(started.wait())
    """
    assert python("-c", script.replace("TEXT", repr(POLICY.text))) == "True\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_cannot_spend_its_parents_approval():
    script = """if True:
        import os, time, gatewright
        policy = gatewright.Policy.parse(TEXT)
        gw = gatewright.Gatewright(policy, store="memory")
        gw.run("slow", {}, id, agent="a")
        out = gw.submit("refund", {"amount": 500}, agent="a")
        gw.decide(out.pending_id, "approve", approver_id="ana")
        if os.fork():
            os.wait()
        else:
            import threading
            own = gatewright.Gatewright(policy, store="memory")
            print(own.run("slow", {}, lambda _: threading.active_count(), agent="a").result)
        try:
            print(gw.resume(out.execution_id, len).status)
        except gatewright.GatewrightError as error:
            print(error.code)
    """
    printed = python("-Wignore", "-c", script.replace("TEXT", repr(POLICY.text)))
    assert printed.split() == ["2", "store_unavailable", "succeeded"]


def test_an_outcome_is_a_plain_frozen_value(gw):
    waiting = gw.run("refund", {"amount": 500}, pytest.fail, agent="a")
    denied = gw.run("refund", {"amount": {1}}, pytest.fail, agent="a")
    for out in (waiting, denied):
        assert type(out) is Outcome
        assert out == gw.status(out.execution_id) == pickle.loads(pickle.dumps(out))
        assert out.to_dict() == dataclasses.asdict(out)
    assert repr(waiting).startswith("Outcome(status='pending_approval', execution_id=")
    with pytest.raises(dataclasses.FrozenInstanceError):
        waiting.status = "approved"


def test_closing():
    with Gatewright(POLICY, store="memory") as gw:
        pass
    gw.close()
    with refused("closed"):
        gw.pending()


def test_a_tool_that_is_running_at_close_has_its_outcome_recorded(tmp_path):
    def closing(_):
        gw.close()
        with refused("closed"):
            gw.pending()
        return "sent"

    gw = Gatewright(POLICY, store=tmp_path / "store.db")
    out = gw.run("write", {}, closing, agent="a")
    with refused("closed"):
        gw.renew(out.execution_id, "token")
    with Gatewright(store=tmp_path / "store.db") as reopened:
        assert reopened.status(out.execution_id).result == "sent"
