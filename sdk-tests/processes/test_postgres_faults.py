import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from proxy import Proxy

from conftest import KEY, POLICY, approved, started_postgres, unavailable
from gatewright import Gatewright


@pytest.fixture
def store(postgres):
    return postgres.new_store()


@pytest.fixture
def proxy(postgres):
    with closing(Proxy(postgres.url)) as proxy:
        yield proxy


@pytest.fixture
def far(gw, store, proxy):
    """A second instance on the store, which reaches it through the proxy."""
    with Gatewright(**{**store, "store": proxy.url}) as far:
        yield far


@pytest.mark.parametrize("ending", ["stop", "crash"])
def test_a_restart_while_a_tool_runs_only_delays_its_record(gw, postgres, ending):
    restart = threading.Timer(0.2, postgres.order, ["start"])

    def pay(_):
        postgres.order(ending)
        restart.start()
        return "paid"

    out = gw.resume(approved(gw), pay)
    restart.join()
    assert (out.status, out.result, gw.verify().ok) == ("succeeded", "paid", True)


def test_crashes_among_busy_workers_lose_and_repeat_nothing(gw, store, postgres):
    runs, is_done = [], threading.Event()

    def work():
        with Gatewright(**store) as worker:
            opened.wait()
            number = 0
            while not is_done.is_set():
                call = {"agent": "clerk", "idempotency_key": "once"}
                worker.run("note", {"n": number}, lambda args: runs.append(args["n"]), **call)
                number += 1

    opened = threading.Barrier(4)
    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(work) for _ in range(3)]
        opened.wait()
        for order in ["crash", "start"] * 3:
            is_done.wait(0.2)
            postgres.order(order)
        is_done.set()
        for worker in workers:
            worker.result()
    assert sorted(runs) == list(range(len(runs)))
    assert [entry.status for entry in gw.executions()] == ["succeeded"] * len(runs) != []
    assert gw.verify().ok


@pytest.mark.parametrize("arrives", [True, False])
def test_each_step_happens_once_though_its_commit_gets_no_answer(gw, far, proxy, arrives):
    def cut():
        # Others go on writing before the client is back.
        proxy.cuts.append((arrives, lambda: gw.submit("note", {}, agent="another")))

    runs = []
    cut()
    out = far.submit("pay", {}, agent="clerk")
    cut()
    far.decide(out.pending_id, "approve", approver_id="ana")
    cut()
    out = far.resume(out.execution_id, lambda args: (runs.append(args), cut()))

    timeline = gw.audit(execution_id=out.execution_id).entries
    assert (out.status, len(runs), len(timeline), proxy.cuts) == ("succeeded", 1, 4, [])
    assert gw.verify().entries == 8


def test_a_claim_that_was_lost_on_the_way_does_not_take_anothers_for_its_own(gw, far, proxy):
    execution_id = approved(gw)
    proxy.cuts.append((False, lambda: gw.claim(execution_id)))
    assert far.resume(execution_id, pytest.fail).status == "running"


def test_a_claim_whose_fate_cannot_be_learnt_runs_nothing(gw, far, proxy):
    execution_id = approved(gw)
    proxy.cuts.append((True, proxy.close))
    with unavailable("may have been recorded"):
        far.resume(execution_id, pytest.fail)
    assert gw.status(execution_id).status == "unknown"


def test_a_server_that_refuses_writes_stops_a_claim_and_loses_nothing(gw, postgres):
    execution_id = approved(gw)
    postgres.sql("""
        CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
        CREATE TRIGGER fill BEFORE INSERT ON gatewright_postings EXECUTE FUNCTION fill()
    """)
    try:
        with unavailable("No space left"):
            gw.resume(execution_id, pytest.fail)
    finally:
        postgres.sql("DROP FUNCTION fill CASCADE")
    assert gw.resume(execution_id, lambda _: 1).status == "succeeded"


def test_tls_checks_the_server_and_no_error_shows_the_password(tmp_path):
    for name in ("server", "stranger"):
        request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test"
        request += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false"
        request += f" -keyout {name}.key -out {name}.crt"
        subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "pg_hba.conf").write_text(
        "host all gatewright 127.0.0.1/32 trust\nhostssl all app 127.0.0.1/32 scram-sha-256\n"
    )
    with started_postgres("-c", "ssl=on", SERVER_FILES=str(tmp_path)) as server:
        Gatewright(POLICY, store=server.url, key=KEY).close()
        server.sql("""
            CREATE ROLE app LOGIN PASSWORD 'hush@1';
            GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app
        """)
        url = server.url.replace("gatewright@", "app:hush%401@")
        trusted = f"sslrootcert={tmp_path}/server.crt"
        with Gatewright(POLICY, store=f"{url}?{trusted}", key=KEY, namespace="new") as gw:
            assert gw.resume(approved(gw), lambda _: 1).status == "succeeded"

        for wrong, words in [
            (f"{url}?sslrootcert={tmp_path}/stranger.crt", "certificate"),
            (f"{url}?sslmode=require", "certificate"),
            (f"{url.replace('127.0.0.1', 'localhost')}?{trusted}", "not valid for name"),
            (f"{url.replace('%401', '')}?{trusted}", "password authentication failed"),
            (f"{url}?hush=1", "cannot be read"),
        ]:
            with unavailable(words) as raised:
                Gatewright(store=wrong, key=KEY)
            assert "hush" not in str(raised.value)
