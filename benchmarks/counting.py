"""python -m benchmarks.counting: `perft chess` beside python-chess, from the position called Kiwipete.

Both use one core, make every move but the last of a sequence, and merge no transpositions. Ours is the whole
command at depth 5, with no object code kept from an earlier run. python-chess would take minutes for that, so
its rate is taken at depth 4, and without its start-up.
"""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

import chess

from benchmarks.measuring import measured
from benchmarks.rivals import RULEPROOF
from ruleproof.engines.explore import kept_code

_KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
_PUBLISHED = {4: 4_085_603, 5: 193_690_690}


def _perft(board: chess.Board, depth: int) -> int:
    if depth == 1:
        return board.legal_moves.count()
    total = 0
    for move in board.legal_moves:
        board.push(move)
        total += _perft(board, depth - 1)
        board.pop()
    return total


def _rate(name: str, depth: int, count: int, seconds: float) -> float:
    if count != _PUBLISHED[depth]:
        raise SystemExit(f"{name} counts {count:,}, and the published figure is {_PUBLISHED[depth]:,}")
    print(
        f"{name:<14}depth {depth}{count:>13,}{seconds:>7.1f} s{count / seconds:>12,.0f} a second", flush=True
    )
    return count / seconds


def main() -> None:
    """The times are processor time."""
    kept_code.forget()
    with tempfile.TemporaryDirectory() as folder:
        options = "--position", _KIWIPETE, "--depth", "5", "--jobs", "1"
        run = measured([*RULEPROOF, "perft", "chess", *options], Path(folder))
    ours = _rate("Ruleproof", 5, int(run.output), run.processor_seconds)
    started = time.process_time()
    count = _perft(chess.Board(_KIWIPETE), 4)
    print(f"{ours / _rate('python-chess', 4, count, time.process_time() - started):.1f}× as many a second")


if __name__ == "__main__":
    main()
