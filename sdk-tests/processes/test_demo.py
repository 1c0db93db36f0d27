"""The README's example and the demo: a Python agent and a Node approver, on the default store."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules" / "gatewright").symlink_to(ROOT)
    return tmp_path


def converse(folder):
    """Gives the lines that the agent and the approver printed."""
    command = [sys.executable, "-u", "agent.py"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as agent:
        try:
            said = []
            for line in agent.stdout:
                said.append(line.rstrip())
                if line.rstrip().endswith("pending_approval"):
                    heard = subprocess.check_output(["node", "approver.mjs"], cwd=folder, text=True)
            assert agent.wait() == 0
        finally:
            agent.kill()
    return said, heard.splitlines()


def test_the_readme_prints_what_its_comments_say(project):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", readme, re.S))
    for language, name in {
        "yaml": "policy.yaml",
        "python": "agent.py",
        "ts": "approver.mjs",
    }.items():
        (project / name).write_text(blocks[language])
    promised = re.findall("  # (.*)", blocks["python"]), re.findall(" // (.*)", blocks["ts"])
    assert converse(project) == promised


@pytest.mark.parametrize("agent", ["python agent.py", "node agent.mts"])
def test_getting_started(project, agent):
    page = (ROOT / "docs" / "getting-started.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(\w+)\n(.*?)```", page, re.S)
    for language, name in {"yaml": "policy.yaml", "python": "agent.py", "ts": "agent.mts"}.items():
        (project / name).write_text(dict(blocks)[language])
    session = "".join(text for language, text in blocks if language == "console")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"shell": True, "cwd": project, "text": True, "env": {**os.environ, "PATH": path}}
    printed = ""
    for command, promised in re.findall(r"\$ (.*)\n([^$]*)", session):
        if " ID " in command:
            command = command.replace("ID", printed.splitlines()[1].split()[0])
        printed = subprocess.check_output(command.replace("python agent.py", agent), **options)
        assert re.fullmatch(re.escape(promised).replace("…", ".*"), printed, re.S), printed
    assert printed == "refunded 900\n"


def test_the_demo_places_one_order(project):
    skipped = shutil.ignore_patterns(".gatewright")
    shutil.copytree(ROOT / "examples" / "purchasing", project, ignore=skipped, dirs_exist_ok=True)
    assert converse(project) == (
        [
            "agent:    list the inventory: succeeded, {'bolts': 12}",
            "agent:    cancel an order: denied, Only a person can cancel an order.",
            "agent:    order for 12,500: pending_approval",
            "agent:    resume: succeeded, PO-1 to Acme, up to 12,500",
            "agent:    resume again: succeeded, PO-1 to Acme, up to 12,500",
            "agent:    orders placed: 1",
        ],
        [
            "approver: Order up to 12,500 from Acme?",
            "approver: lee approves: self_approval_forbidden",
            "approver: ana approves",
        ],
    )
