"""Writes LICENSE-DEPENDENCIES: the notices of the crates that are built into the packages.

With `--check`, it fails if that file is out of date.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOTICES = ROOT / "LICENSE-DEPENDENCIES"
SHIPPED = ["gatewright-node", "gatewright-python", "gatewright-wasm"]
TARGETS = [
    *("x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "wasm32-unknown-unknown"),
    *("x86_64-apple-darwin", "aarch64-apple-darwin"),
    *("x86_64-pc-windows-msvc", "aarch64-pc-windows-msvc"),
]
HEADING = """Gatewright's binaries hold code from these Rust crates, under these terms.
The preview page's own notices are in preview/dist/licenses.md, in the npm package."""


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked", "-q"], cwd=ROOT, text=True)


def notices(folder: Path, terms: str) -> list[str]:
    """A crate's own files. Where it offers MIT as a choice, only that one."""
    files = sorted(it for it in folder.iterdir() if re.match("(?i)licen|copy|notice", it.name))
    mit = [file for file in files if "MIT" in file.name.upper() and " AND " not in terms]
    return [file.read_text(encoding="utf-8").strip() for file in mit or files if file.is_file()]


def main() -> None:
    chosen = [f"--package={it}" for it in SHIPPED] + [f"--target={it}" for it in TARGETS]
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *chosen)
    linked = set(re.findall(r"^(\S+) v(\S+)", tree, re.M))
    platforms = (f"--filter-platform={it}" for it in TARGETS)
    holders = defaultdict(set)
    for crate in json.loads(cargo("metadata", "--format-version=1", *platforms))["packages"]:
        if crate["source"] and (crate["name"], crate["version"]) in linked:
            terms, authors = crate["license"], ", ".join(crate["authors"]) or "its authors"
            texts = notices(Path(crate["manifest_path"]).parent, terms)
            for text in texts or [f"{terms}, from {authors}. The crate has no notice of its own."]:
                holders[text].add(crate["name"])
    parts = sorted(f"{', '.join(sorted(names))}\n\n{text}" for text, names in holders.items())
    whole = f"\n\n{'=' * 80}\n".join([HEADING, *parts]) + "\n"
    if "--check" not in sys.argv:
        NOTICES.write_text(whole, encoding="utf-8")
    elif NOTICES.read_text(encoding="utf-8") != whole:
        sys.exit("LICENSE-DEPENDENCIES is out of date; run `python scripts/notices.py`")


main()
