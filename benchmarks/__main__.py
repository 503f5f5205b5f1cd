"""python -m benchmarks [RUNS]: `check`, `perft` and `prove` beside SPIN, python-chess and CrossHair."""

from __future__ import annotations

import sys

from benchmarks import counting, proving, searching


def main(runs: int = 1) -> None:
    searching.main(runs)
    print()
    counting.main()
    print()
    proving.main()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
