"""python -m benchmarks [RUNS]: `check`, `perft` and `prove` beside SPIN, python-chess and CrossHair."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchmarks import proving, searching
from benchmarks.measuring import measured
from benchmarks.rivals import RULEPROOF, in_turns, print_heading, print_row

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


def _perft(runs: int, folder: Path) -> None:
    perft = [*RULEPROOF, "perft", "chess", "--depth", "5"]
    commands = perft, [*perft, "--jobs", "1"], [sys.executable, "-c", PYTHON_CHESS]
    *ours, theirs = in_turns(runs, *(lambda each=each: measured(each, folder) for each in commands))
    print_heading()
    for label, each in zip(("perft 5 / python-chess", "  on one core"), ours, strict=True):
        print_row(label, (int(each.output), int(theirs.output)), each, theirs)


def main(runs: int = 1) -> None:
    searching.main(runs)
    print()
    with tempfile.TemporaryDirectory() as name:
        _perft(runs, Path(name))
    print()
    proving.main()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
