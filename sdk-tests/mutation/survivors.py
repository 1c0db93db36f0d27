"""Mutation testing of the code that decides a verdict, an eligibility or a claim.

    pip install --group mutation && python sdk-tests/mutation/survivors.py [a pattern for files]

It prints each mutant that no test of the core notices. Some of those change nothing but speed.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from mutants import Mutant, rewrite

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "target" / "mutants"
FILES = {
    "policy": "check verdict file/people",
    "policy/rule": "decide index mod names selector shortlist",
    "policy/condition": "mod equal order path plain test text truth directory host command shell",
    "gating": "checks claim decide eligibility escalate execution remember route submit voting",
}
SUITES = re.compile(r"gatewright_core|policy_\w+|cases|requests|simulator")
# With no MUTANT, the program lists in REACHED the switches that it passes.
SWITCH = """
#[allow(clippy::all)]
pub(crate) fn is_mutant(number: usize) -> bool {
    use std::sync::{LazyLock, atomic::{AtomicBool, Ordering::Relaxed}};
    static CHOSEN: LazyLock<Option<usize>> =
        LazyLock::new(|| std::env::var("MUTANT").ok()?.parse().ok());
    static SEEN: [AtomicBool; 10_000] = [const { AtomicBool::new(false) }; _];
    if CHOSEN.is_none() && !SEEN[number].swap(true, Relaxed) {
        let log = std::fs::File::options().append(true).open(std::env::var("REACHED").unwrap());
        std::io::Write::write_all(&mut log.unwrap(), format!("{number}\\n").as_bytes()).unwrap();
    }
    *CHOSEN == Some(number)
}
"""


class Test(NamedTuple):
    seconds: float
    command: list[str]
    folder: Path
    reached: set[int]


def plant() -> list[Mutant]:
    """Writes only what differs, so that Cargo builds no more than it must."""
    mutants: list[Mutant] = []
    chosen = {f"core/src/{at}/{name}.rs" for at, names in FILES.items() for name in names.split()}
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    shared = COPY.parent / "shared"
    if not shared.is_symlink():
        shared.symlink_to(ROOT.parent / "shared")
    for file in sorted(subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()):
        content, copy = (ROOT / file).read_bytes(), COPY / file
        if file in chosen:
            content = rewrite(file, content.decode(), mutants).encode()
        elif file == "core/src/lib.rs":
            content = b"#![allow(warnings)]\n" + content + SWITCH.encode()
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            shutil.copymode(ROOT / file, copy)
    return mutants


def survey(command: list[str], folder: Path) -> Test:
    with tempfile.NamedTemporaryFile("r") as log:
        start, variables = time.monotonic(), {**os.environ, "REACHED": log.name}
        subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
        return Test(time.monotonic() - start, command, folder, set(map(int, log)))


def build_tests() -> list[Test]:
    """Every test, the quickest first."""
    build = ["cargo", "test", "--quiet", "--no-run", "-p", "gatewright-core", "-p", "sdk-tests"]
    build += ["--message-format=json-render-diagnostics"]
    tests = []
    for built in map(json.loads, subprocess.check_output(build, cwd=COPY).splitlines()):
        if built.get("executable") and SUITES.fullmatch(built["target"]["name"]):
            program, folder = built["executable"], Path(built["manifest_path"]).parent
            names = re.findall(
                "(.*): test", subprocess.check_output([program, "--list"], text=True)
            )
            tests += [survey([program, "--exact", name], folder) for name in names]
    return sorted(tests, key=lambda test: test.seconds)


def notices(test: Test, number: int) -> bool:
    # Without shrinking, a property test fails at once.
    variables = {**os.environ, "MUTANT": str(number), "PROPTEST_MAX_SHRINK_ITERS": "0"}
    patience = 30 + 10 * test.seconds
    try:
        run = subprocess.run(
            test.command, cwd=test.folder, env=variables, capture_output=True, timeout=patience
        )
    except subprocess.TimeoutExpired:
        return True
    return run.returncode != 0


def main() -> None:
    mutants, pattern = plant(), "".join(sys.argv[1:])
    tests = build_tests()

    def survives(number: int) -> bool:
        file, line, sound, mutated = mutants[number]
        # The slow tests are about gates, though they pass through every rule.
        most_seconds = 60 if "gating" in file else 4
        relevant = (it for it in tests if number in it.reached and it.seconds < most_seconds)
        if any(notices(test, number) for test in relevant):
            return False
        change = " ".join(f"{sound[:100]} -> {mutated[:100] or 'nothing'}".split())
        print(f"{file}:{line}: {change}", flush=True)
        return True

    numbers = [n for n, it in enumerate(mutants) if re.search(pattern, f"{it.file}:{it.line}:")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        survivors = sum(pool.map(survives, numbers))
    print(f"{len(numbers) - survivors} of {len(numbers)} mutants were noticed")


if __name__ == "__main__":
    main()
