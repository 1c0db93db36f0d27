"""Plants one fault at a time in a copy of the core, and shows that the simulator finds each."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "target" / "planted"
STEPS = 100_000
FOUND_A_FAULT = 2


class Fault(NamedTuple):
    name: str
    file: str
    sound: str
    planted: str


FAULTS = [
    Fault(
        "a running call can be claimed again",
        "claim.rs",
        "let (State::Approved { .. }, Some",
        "let (State::Approved { .. } | State::Running { .. }, Some",
    ),
    Fault(
        "a quorum needs one vote too few",
        "voting.rs",
        "agreeing.len() as u64",
        "agreeing.len() as u64 + 1",
    ),
    Fault(
        "a write that may have happened is sent again",
        "execution.rs",
        "ToolKind::Write && !terms.idempotent",
        "ToolKind::Write && terms.idempotent",
    ),
    Fault(
        "a gate is still open at its deadline",
        "due.rs",
        "|at_ms| at_ms <= self.now_ms",
        "|at_ms| at_ms < self.now_ms",
    ),
    Fault(
        "an edited call runs with its first arguments",
        "edit.rs",
        "args: Some(args), reservations",
        "args: execution.args.clone().or(Some(args)), reservations",
    ),
    Fault(
        "an unknown outcome frees its share of a budget",
        "budgets.rs",
        "(Status::Denied | Status::Failed",
        "(Status::Unknown | Status::Denied | Status::Failed",
    ),
    Fault(
        "a remembered approval answers for a call over its budget",
        "route.rs",
        "permit.is_sure && overruns.is_empty()",
        "permit.is_sure",
    ),
    Fault(
        "a refused decision leaves a trace",
        "decide.rs",
        "let standing = self.standing(",
        "self.head.last_serial += 1; let standing = self.standing(",
    ),
]


def simulate() -> subprocess.CompletedProcess[str]:
    command = ["cargo", "run", "-q", "-p", "sdk-tests", "--bin", "simulate", "--", str(STEPS)]
    return subprocess.run(command, cwd=COPY, capture_output=True, text=True, check=False)


def is_caught(fault: Fault) -> bool:
    path = COPY / "core" / "src" / "gating" / fault.file
    source = path.read_text(encoding="utf-8")
    if source.count(fault.sound) != 1:
        sys.exit(f"{fault.file} no longer has exactly one `{fault.sound}`")
    path.write_text(source.replace(fault.sound, fault.planted), encoding="utf-8")
    run = simulate()
    path.write_text(source, encoding="utf-8")
    report = [line for line in run.stderr.splitlines() if line.startswith("seed ")]
    if run.returncode not in (0, FOUND_A_FAULT):
        sys.exit(run.stderr)
    print(f"{fault.name}\n  {report[0] if report else 'NOT FOUND'}", flush=True)
    return bool(report)


def main() -> None:
    skipped = shutil.ignore_patterns(".*", "target", "node_modules", "dist", "*.so")
    # Without their old times, so that Cargo builds again what an earlier run left planted.
    shutil.copytree(ROOT, COPY, ignore=skipped, copy_function=shutil.copy, dirs_exist_ok=True)
    if (run := simulate()).returncode != 0:
        sys.exit(f"the simulator fails with no fault planted:\n{run.stderr}")
    missed = [fault for fault in FAULTS if not is_caught(fault)]
    sys.exit(f"{len(missed)} faults were missed" if missed else 0)


if __name__ == "__main__":
    main()
