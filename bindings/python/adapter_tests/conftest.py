import ast
import inspect
import os
import re
from importlib.util import find_spec

import pytest

from adapter_tests.shops import ROOT, open_store

KEPT = {"PATH", "HOME", "LANG", "TMPDIR", "PYTHONPATH", "SYSTEMROOT", "PYTEST_CURRENT_TEST"}


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch):
    """No key, endpoint or tracing setting of the developer's may reach a framework."""
    for name in os.environ.keys() - KEPT:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def gw(tmp_path):
    async with open_store(tmp_path) as gw:
        yield gw


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    """Runs the code of a page in `docs/frameworks`, with the names that it takes as given."""
    monkeypatch.chdir(tmp_path)

    def blocks(page, language):
        text = (ROOT / "docs/frameworks" / page).read_text(encoding="utf-8")
        return re.findall(f"```{language}\n(.*?)```", text, re.S)

    async def run(page, **names):
        [policy] = blocks("README.md", "yaml")
        (tmp_path / "policy.yaml").write_text(policy)
        source = "\n".join(blocks(page, "python"))
        ran = eval(compile(source, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(ran):
            await ran
        if inspect.iscoroutine(closing := names["gw"].close()):
            await closing
        return names

    return run


def require(framework):
    """Unlike `importorskip`, it lets a framework that is installed but broken fail."""
    if find_spec(framework) is None:
        reason = f"{framework} is not installed: pip install --group frameworks"
        pytest.skip(reason, allow_module_level=True)


def refund(amount, order="A", id="call_0"):
    return (id, "refund", {"order": order, "amount": amount})


async def decide(gw, decision="approve", **options):
    """Answers every open gate, of which there must be some."""
    gates = await gw.pending()
    assert gates
    for gate in gates:
        await gw.decide(gate.pending_id, decision, approver_id="ana", **options)


async def statuses(gw):
    return [it.status for it in await gw.executions()]


def told(turn):
    return "\n".join(turn.told)
