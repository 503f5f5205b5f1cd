"""python -m benchmarks [RUNS]: `check`, `perft` and `prove` beside SPIN, python-chess and CrossHair."""

from __future__ import annotations

import json
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import proving
from benchmarks.measuring import Measured, measured, median

MODELS = Path(__file__).parent / "models"
RULEPROOF = [sys.executable, "-m", "ruleproof"]
COMPILER = "gcc -O2 -w -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DMEMLIM=5500"
PYTHON_CHESS = """
import chess
def perft(board, depth):
    if depth == 1:
        return board.legal_moves.count()
    total = 0
    for move in board.legal_moves:
        board.push(move)
        total += perft(board, depth - 1)
        board.pop()
    return total
print(perft(chess.Board(), 5))
"""


class Model(NamedTuple):
    name: str
    ours: str
    sizes: str
    flags: str
    depth: int


# SPIN's are the settings at which it was fastest.
SEARCHES = (
    Model("two_phase", f"{MODELS}/two_phase.py|workers=9", "-DN=9", "-DNOCOMP", 100),
    Model("dots", "dots::game|width=5|height=3", "-DW=5 -DH=3", "", 100),
    Model("filter_lock", f"{MODELS}/filter_lock.py|processes=5", "-DN=5", "-DNOCOMP", 2_200_000),
)


def _check(model: Model, folder: Path) -> Measured:
    target, *constants = model.ours.split("|")
    settings = [word for each in constants for word in ("--set", each)]
    return measured([*RULEPROOF, "check", target, *settings, "--no-cache", "--format", "json"], folder)


def _spin(model: Model, folder: Path) -> Measured:
    """Translating, compiling and searching. Its memory is that of the search."""
    shutil.copy(MODELS / f"{model.name}.pml", folder)
    steps = (
        f"spin {model.sizes} -a {model.name}.pml",
        f"{COMPILER} {model.flags} -o pan pan.c",
        f"./pan -n -w25 -m{model.depth}",
    )
    runs = [measured(each.split(), folder, {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}) for each in steps]
    return Measured(runs[-1].output, sum(each.seconds for each in runs), runs[-1].megabytes)


def _in_turns(runs: int, *rivals: Callable[[], Measured]) -> list[Measured]:
    return [median(each) for each in zip(*([run() for run in rivals] for _ in range(runs)), strict=True)]


def _row(name: str, counts: tuple[int, int], ours: Measured, theirs: Measured) -> float:
    if counts[0] != counts[1]:
        raise SystemExit(f"{name}: Ruleproof counts {counts[0]:,}, and its peer {counts[1]:,}")
    ratio = theirs.seconds / ours.seconds
    print(
        f"{name:<24}{counts[0]:>12,}{ours.seconds:>9.2f} s{theirs.seconds:>8.2f} s{ratio:>8.1f}×"
        f"{ours.megabytes:>8.0f} MB{theirs.megabytes:>6.0f} MB{ours.megabytes / theirs.megabytes:>8.2f}",
        flush=True,
    )
    return ratio


def _search(model: Model, runs: int, folder: Path) -> float:
    ours, theirs = _in_turns(runs, lambda: _check(model, folder), lambda: _spin(model, folder))
    stored = re.search(r"(\d+) states, stored", theirs.output)
    counts = json.loads(ours.output)["machines"][0]["states"], int(stored[1]) if stored else 0
    return _row(f"{model.name} / SPIN", counts, ours, theirs)


def main(runs: int = 1) -> None:
    if missing := [each for each in ("spin", "gcc") if shutil.which(each) is None]:
        raise SystemExit(f"the benchmark needs {' and '.join(missing)}: apt-get install {' '.join(missing)}")
    print(
        f"{'':<24}{'states':>12}{'ours':>11}{'theirs':>10}{'faster':>9}{'ours':>11}{'theirs':>9}{'memory':>8}"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ratios = [_search(model, runs, folder) for model in SEARCHES]
        print(f"{'geometric mean':<57}{statistics.geometric_mean(ratios):>8.1f}×")
        perft = [*RULEPROOF, "perft", "chess", "--depth", "5"]
        commands = perft, [*perft, "--jobs", "1"], [sys.executable, "-c", PYTHON_CHESS]
        *ours, theirs = _in_turns(runs, *(lambda each=each: measured(each, folder) for each in commands))
        for label, each in zip(("perft 5 / python-chess", "  on one core"), ours, strict=True):
            _row(label, (int(each.output), int(theirs.output)), each, theirs)
    print()
    proving.main()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
