"""How many functions and operations of VDM-SL specs `prove` decides: python -m benchmarks.vdm FOLDER…"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from ruleproof.project.loading.vdm_specs import files_in
from ruleproof.vdm.translation import Reading

LEAST_BOUND = 3
_BOUND = re.compile(r"(?:≤|at most|up to) (\d+)")
_DECIDED = ("proved", "refuted", "bounded")


def standing(row: dict[str, Any]) -> str:
    """A `bounded` result counts only if it prints a bound, and each is large enough."""
    if row["verdict"] == "bounded":
        return (
            "bounded" if min(map(int, _BOUND.findall(row["reason"])), default=0) >= LEAST_BOUND else "other"
        )
    return str(row["verdict"]) if row["verdict"] in _DECIDED else "other"


def results(folder: Path, options: list[str]) -> list[dict[str, Any]]:
    command = [
        sys.executable,
        "-m",
        "ruleproof",
        "prove",
        str(folder.resolve()),
        "--format",
        "json",
        *options,
    ]
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(done.stderr)
    spec = Reading({str(path): path.read_bytes() for path in files_in(folder)})
    traces = {
        name for module, each in spec.modules.traces for name in (each.name, f"{module.name}`{each.name}")
    }
    rows = json.loads(done.stdout)["results"]
    return [row for row in rows if row["kind"] == "contract" and row["subject"] not in traces]


def _row(name: str, counts: Counter[str]) -> str:
    return f"| {name} | {counts.total()} | {' | '.join(str(counts[each]) for each in (*_DECIDED, 'other'))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options are passed on to `prove`.")
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="each holds one spec")
    arguments, options = parser.parse_known_args()
    total = Counter[str]()
    print("| Spec | Definitions | Proved | Refuted | Bounded | Other |\n|---|---|---|---|---|---|")
    for folder in arguments.folders:
        rows = results(folder, options)
        total += (counts := Counter(map(standing, rows)))
        print(_row(folder.name, counts), flush=True)
        for row in (each for each in rows if standing(each) == "other"):
            print(f"  {row['subject']}: {row['verdict']}; {row['reason']}", file=sys.stderr)
    print(_row("All", total))
    print(f"\nDecided: {1 - total['other'] / total.total():.0%}")


if __name__ == "__main__":
    main()
