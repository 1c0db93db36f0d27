"""The package as a whole: its surface, its types, its docs and its examples."""

import inspect
import re
import shutil
import subprocess

import pytest

import gatewright
from conftest import ROOT, python
from gatewright import AsyncGatewright, Gatewright, Policy
from gatewright.types import _Engine, _Policy, _Pure

PRIVATE = {"start", "progress", "record_notification", "describe"}
# These belong to the gateway, and are reached through the command.
PRIVATE |= {"announce", "authenticate", "issue_token", "revoke_token", "tokens"}
ON_POLICY = {"lint_text": Policy.lint_text, "policy_schema": Policy.schema}


def public(holder):
    return {name for name in dir(holder) if not name.startswith("_")}


def test_both_classes_have_the_same_methods():
    assert public(Gatewright) == public(AsyncGatewright)


@pytest.mark.parametrize(
    ("table", "holder"), [(_Engine, Gatewright), (_Policy, Policy), (_Pure, gatewright)]
)
def test_every_field_of_every_operation_is_a_parameter(table, holder):
    # `set_policy` and `diff` take a `Policy` in place of its text, format and tools.
    for name in public(table) - PRIVATE - {"set_policy", "diff"}:
        method = ON_POLICY.get(name) or getattr(holder, name)
        parameters = inspect.signature(method).parameters.keys() - {"self", "clock"}
        assert parameters == set(getattr(table, name).fields), name
        assert method.__doc__


def test_a_check_imports_nothing_slow():
    script = """if True:
        import sys
        before = set(sys.modules)
        from gatewright import Policy
        Policy.parse("rules: []").check("t", {"a": [1]}).args
        print(*set(sys.modules) - before, sep="\\n", end="\\n\\n")
        from gatewright import Gatewright
        Gatewright(Policy.parse("rules: []"), store="memory").run("t", {}, id, agent="a")
        print(*sys.modules, sep="\\n")
    """
    for_check, for_run = (set(part.split()) for part in python("-c", script).split("\n\n"))
    assert {name for name in for_check if not name.startswith("gatewright")} <= {"__future__"}
    assert not for_run & {"asyncio", "pydantic"}


def test_the_stub_matches_the_native_module():
    python("-m", "mypy.stubtest", "gatewright._native")


def test_the_types_that_users_see():
    python("-m", "mypy", "bindings/python/tests/typed_usage.py")


@pytest.mark.parametrize("name", ["python.md", "approvals.md"])
def test_the_docs(tmp_path, name):
    page = (ROOT / "docs" / name).read_text(encoding="utf-8")
    [policy], code = (re.findall(f"```{it}\n(.*?)```", page, re.S) for it in ("yaml", "python"))
    (tmp_path / "policy.yaml").write_text(policy)
    (tmp_path / "page.py").write_text("\n".join([*code, "print('end')"]), encoding="utf-8")
    assert code
    assert python("page.py", cwd=tmp_path) == "end\n"


@pytest.mark.parametrize("name", ["risk-tiers", "step-gates"])
def test_an_example_prints_what_its_javascript_twin_does(name):
    folder = ROOT / "examples" / name
    # One at a time, since each is a module named `main`.
    python("-m", "mypy", folder / "main.py")
    assert python(folder / "main.py") == (folder / "output.txt").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("cargo"), reason="the Rust runner writes the transcripts")
def test_the_transcripts(tmp_path):
    transcripts = tmp_path / "transcripts.jsonl"
    subprocess.run(
        ["cargo", "run", "-q", "--bin", "sdk-tests", "--", transcripts], cwd=ROOT, check=True
    )
    python("sdk-tests/runners/replay.py", transcripts)
