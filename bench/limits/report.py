"""Tries each limit on each binding, in a process of its own under a cap on memory and time.

    python bench/limits/report.py [a pattern for probes] [a pattern for hosts]

After the probe, the same instance must still allow a call. It fails unless all goes as stated.
"""

import json
import re
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

from probes import RUNS, Probe, probes

MEMORY_BYTES = 2 << 30
SECONDS = 20
HERE = Path(__file__).parent
HOSTS = {
    "addon": ["node", f"{HERE}/host.mjs", "gatewright"],
    "wasm": ["node", f"{HERE}/host.mjs", "gatewright/wasm"],
    "Python": [sys.executable, f"{HERE}/host.py", "0"],
    "Python, in a thread of 512 KiB": [sys.executable, f"{HERE}/host.py", str(512 << 10)],
}


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))


def attempt(command: list[str], probe: Probe) -> tuple[bool, str]:
    try:
        run = subprocess.run(
            command, capture_output=True, text=True, timeout=SECONDS, preexec_fn=cap_memory
        )
    except subprocess.TimeoutExpired:
        return False, f"no answer in {SECONDS} s"
    if run.returncode != 0 or not run.stdout:
        return False, f"the process ended with {run.returncode}: {run.stderr[-300:]}"
    milliseconds, answer, afterwards = json.loads(run.stdout)
    if probe.words not in answer or RUNS not in afterwards:
        return False, f"{answer[:300]}, and then {afterwards[:100]}"
    return True, f"{milliseconds:.0f} ms"


def main() -> None:
    for_probes, for_hosts, *_ = [*sys.argv[1:], "", ""]
    hosts = {name: command for name, command in HOSTS.items() if re.search(for_hosts, name)}
    print(" | ".join(["Probe", *hosts]))
    failures = 0
    for probe in (probe for probe in probes() if re.search(for_probes, probe.name)):
        with NamedTemporaryFile("w") as file:
            print(json.dumps([probe.policy, probe.requests]), file=file, flush=True)
            results = [attempt([*command, file.name], probe) for command in hosts.values()]
        failures += sum(not is_sound for is_sound, _ in results)
        cells = [words if is_sound else f"FAILED: {words}" for is_sound, words in results]
        print(" | ".join([probe.name, *cells]), flush=True)
    sys.exit(f"{failures} attempts failed" if failures else 0)


if __name__ == "__main__":
    main()
