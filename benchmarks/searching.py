"""python -m benchmarks.searching [RUNS]: `check` beside SPIN, on models with the same states."""

from __future__ import annotations

import json
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import Measured, measured
from benchmarks.rivals import RULEPROOF, in_turns, print_heading, print_row

MODELS = Path(__file__).parent / "models"
COMPILER = "gcc -O2 -w -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DMEMLIM=5500"


class Model(NamedTuple):
    name: str
    ours: str
    sizes: str
    flags: str
    depth: int
    table_bits: int = 25


# SPIN's are the settings at which it was fastest.
SEARCHES = (
    Model("two_phase", f"{MODELS}/two_phase.py|workers=9", "-DN=9", "-DNOCOMP", 100),
    Model("dots", "dots::game|width=5|height=3", "-DW=5 -DH=3", "", 100),
    Model("filter_lock", f"{MODELS}/filter_lock.py|processes=5", "-DN=5", "-DNOCOMP", 2_200_000),
)
PROTOCOLS = (
    Model("paxos", f"{MODELS}/paxos.py|ballots=3", "-DB=3", "-DNOCOMP", 100, 20),
    Model("raft", f"{MODELS}/raft.py|max_term=3|max_log=2", "-DT=3 -DL=2", "-DNOCOMP", 100, 20),
)
"""These hold sets of messages, which their Promela models encode in a few bytes."""

LARGE_RAFT, STATES_OF_LARGE_RAFT = f"{MODELS}/raft.py|max_term=4|max_log=4", 1_000_000


def _check(ours: str, folder: Path, *options: str) -> Measured:
    target, *constants = ours.split("|")
    settings = [word for each in constants for word in ("--set", each)]
    command = [*RULEPROOF, "check", target, *settings, *options, "--no-cache", "--format", "json"]
    return measured(command, folder, statuses=(3,) if options else (0,))  # A search that is cut is bounded.


def _states(check: Measured) -> int:
    [machine] = json.loads(check.output)["machines"]
    if machine["backend"] != "native":
        raise SystemExit(f"{machine['name']} was not searched in native code")
    return int(machine["states"])


def _spin(model: Model, folder: Path) -> Measured:
    """Translating, compiling and searching. Its memory is that of the search."""
    shutil.copy(MODELS / f"{model.name}.pml", folder)
    steps = (
        f"spin {model.sizes} -a {model.name}.pml",
        f"{COMPILER} {model.flags} -o pan pan.c",
        f"./pan -n -w{model.table_bits} -m{model.depth}",
    )
    runs = [measured(each.split(), folder, {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}) for each in steps]
    return Measured(runs[-1].output, sum(each.seconds for each in runs), runs[-1].megabytes)


def _beside_spin(model: Model, runs: int, folder: Path) -> float:
    ours, theirs = in_turns(runs, lambda: _check(model.ours, folder), lambda: _spin(model, folder))
    stored = re.search(r"(\d+) states, stored", theirs.output)
    return print_row(f"{model.name} / SPIN", (_states(ours), int(stored[1]) if stored else 0), ours, theirs)


def _large_raft(runs: int, folder: Path) -> None:
    [run] = in_turns(runs, lambda: _check(LARGE_RAFT, folder, "--max-states", str(STATES_OF_LARGE_RAFT)))
    rate = f"{_states(run) / run.seconds:,.0f} a second"
    size = f"{'raft, 4 terms, 4 entries':<24}{_states(run):>12,}"
    print(f"{size}{run.seconds:>9.2f} s{rate:>19}{run.megabytes:>8.0f} MB")


def main(runs: int = 1) -> None:
    if missing := [each for each in ("spin", "gcc") if shutil.which(each) is None]:
        raise SystemExit(f"the benchmark needs {' and '.join(missing)}: apt-get install {' '.join(missing)}")
    print_heading()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ratios = [_beside_spin(model, runs, folder) for model in SEARCHES]
        print(f"{'geometric mean':<57}{statistics.geometric_mean(ratios):>8.1f}×")
        for model in PROTOCOLS:
            _beside_spin(model, runs, folder)
        _large_raft(runs, folder)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
