"""What each released format stored still opens, and means the same."""

import hashlib
import json
import runpy
import shutil
import subprocess

import pytest

from conftest import HERE, KEY
from gatewright import Gatewright, Policy, canonicalize, fingerprint, verify_grant

FORMATS = HERE.parent / "formats"
views = runpy.run_path(FORMATS / "freeze.py")["views"]


@pytest.fixture(params=sorted(FORMATS.glob("[0-9]*")), ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def meaning(folder):
    return json.loads((folder / "meaning.json").read_bytes())


def opened(kind, folder, meaning, request):
    options = {"clock": lambda: meaning["now_ms"]}
    if kind == "snapshot":
        options["snapshot"] = (folder / "snapshot.json").read_text(encoding="utf-8")
    elif kind == "sqlite":
        options["store"] = shutil.copy(folder / "store.db", request.getfixturevalue("tmp_path"))
    else:
        postgres = request.getfixturevalue("postgres")
        postgres.sql(f"CREATE DATABASE format_{folder.name}")
        url = f"{postgres.url.removesuffix('/postgres')}/format_{folder.name}"
        load = ["psql", url, "-Xq", "-v", "ON_ERROR_STOP=1", "-f", folder / "postgres.sql"]
        subprocess.run(load, check=True)
        options |= {"store": url, "key": KEY}
    return Gatewright(**options)


def known_part(now, then):
    """A later release may add fields."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then}
    if isinstance(now, list) and isinstance(then, list):
        return [known_part(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize("kind", ["snapshot", "sqlite", "postgres"])
def test_stored_state_reads_and_acts_as_it_did(kind, folder, meaning, request):
    with opened(kind, folder, meaning, request) as gw:
        assert known_part(views(gw), meaning["views"]) == meaning["views"]
        assert gw.policy().version == meaning["version"]

        ran = []
        for _ in range(2):
            assert gw.resume(meaning["approved"], ran.append).status == "succeeded"
        assert ran == [{"payee": "Acme", "amount": 3000, "pin": "4711"}]
        assert gw.decide(meaning["half_voted"], "approve", approver_id="raj").votes_needed == 0
        replay = gw.submit("lookup", {}, agent="batch", idempotency_key="once")
        assert replay.result == {"id": 2**53 + 1}
        assert gw.submit("note", {"text": "lost"}, agent="batch").status == "unknown"
        assert gw.submit("mail", {"to": "kim@example.org"}, agent="batch").status == "approved"
        assert gw.verify().ok


def test_a_store_keeps_its_signing_key(folder, meaning, request):
    with opened("sqlite", folder, meaning, request) as gw:
        grant, key = meaning["grant"], gw.grant_key()
    claims = verify_grant(grant, key, tool="note", args={}, clock=lambda: meaning["now_ms"])
    assert claims.agent == "batch"


def test_a_policy_keeps_its_version_and_its_verdicts(folder, meaning):
    policy = Policy.load(folder / "policy.yaml")
    report = policy.test((folder / "tests.yaml").read_text(encoding="utf-8"))
    assert [result for result in report.results if result.failure] == []
    assert (policy.version, report.unreached_rules) == (meaning["version"], [])


def test_fingerprints_stay(folder):
    vectors = [*map(json.loads, (folder / "fingerprints.jsonl").read_bytes().splitlines())]
    assert vectors
    for it in vectors:
        assert canonicalize(it["value"], normalize=it["normalize"]) == it["text"]
        assert fingerprint(it["value"], normalize=it["normalize"]) == it["hash"]
        assert hashlib.sha256(it["text"].encode()).hexdigest() == it["hash"]
