"""Runs Ruleproof and a rival in turns, and prints them side by side."""

from __future__ import annotations

import sys
from collections.abc import Callable

from benchmarks.measuring import Measured, median

RULEPROOF = [sys.executable, "-m", "ruleproof"]


def print_heading() -> None:
    print(
        f"{'':<24}{'states':>12}{'ours':>11}{'theirs':>10}{'faster':>9}{'ours':>11}{'theirs':>9}{'memory':>8}"
    )


def in_turns(runs: int, *rivals: Callable[[], Measured]) -> list[Measured]:
    return [median(each) for each in zip(*([run() for run in rivals] for _ in range(runs)), strict=True)]


def print_row(name: str, counts: tuple[int, int], ours: Measured, theirs: Measured) -> float:
    if counts[0] != counts[1]:
        raise SystemExit(f"{name}: Ruleproof counts {counts[0]:,}, and its peer {counts[1]:,}")
    ratio = theirs.seconds / ours.seconds
    print(
        f"{name:<24}{counts[0]:>12,}{ours.seconds:>9.2f} s{theirs.seconds:>8.2f} s{ratio:>8.1f}×"
        f"{ours.megabytes:>8.0f} MB{theirs.megabytes:>6.0f} MB{ours.megabytes / theirs.megabytes:>8.2f}",
        flush=True,
    )
    return ratio
