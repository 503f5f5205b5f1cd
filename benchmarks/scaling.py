"""How the cost of `verify` grows with the number of small claims: python -m benchmarks.scaling"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import Measured, measured

FEW, MANY = 200, 2000
LARGEST_RATIO = 12
_HEADER = "from icontract import ensure, require\n"
_CLAIM = """
@require(lambda x: 0 <= x < {limit})
@ensure(lambda x, result: x < result <= {limit})
def next_{limit}(x: int) -> int:
    return x + 1
"""


def write_project(folder: Path, claims: int, per_file: int) -> None:
    for start in range(0, claims, per_file):
        functions = (_CLAIM.format(limit=at + 1) for at in range(start, min(claims, start + per_file)))
        (folder / f"claims_{start}.py").write_text(_HEADER + "".join(functions))


def _cold_and_cached(claims: int, per_file: int) -> list[Measured]:
    with tempfile.TemporaryDirectory() as name:
        write_project(folder := Path(name), claims, per_file)
        command = [sys.executable, "-m", "ruleproof", "verify", ".", "--require", "proved"]
        return [measured(command, folder), measured(command, folder)]


def main() -> None:
    print(f"{'':<28}{FEW:>10,}{MANY:>10,}{'ratio':>8}")
    ratios = []
    for layout, per_file in (("one file", MANY), ("10 claims a file", 10)):
        runs = zip(
            ("cold", "cached"), *(_cold_and_cached(each, per_file) for each in (FEW, MANY)), strict=True
        )
        for name, few, many in runs:
            ratios.append(many.seconds / few.seconds)
            label = f"{layout}, {name}"
            print(f"{label:<28}{few.seconds:>8.1f} s{many.seconds:>8.1f} s{ratios[-1]:>8.1f}", flush=True)
    if max(ratios) > LARGEST_RATIO:
        raise SystemExit(f"{MANY:,} claims cost more than {LARGEST_RATIO} times what {FEW} do")


if __name__ == "__main__":
    main()
