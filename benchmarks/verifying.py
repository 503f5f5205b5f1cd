"""python -m benchmarks.verifying [REVISION] [--full] [--game NAME]: `make verify` then and now, from cold.

Each tree is copied to a new folder, and runs its own Makefile on this interpreter and its packages.
"""

from __future__ import annotations

import argparse
import compileall
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measuring import measured

ROOT = Path(__file__).parent.parent
BEFORE = "a117bed"
GAMES = ("azul", "checkers", "chess", "dots", "reversi")
_PARTS = ("Makefile", "pyproject.toml", "ruleproof", "spec", "model", "proofs")

Row = dict[str, Any]


class Run(NamedTuple):
    seconds: float
    rows: list[Row]

    def of(self, game: str) -> list[Row]:
        return [row for row in self.rows if game in Path(row["file"]).with_suffix("").parts]


def _export(revision: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", revision, *_PARTS], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        raise SystemExit(f"git cannot export {revision}")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)


def _copy_working_tree(folder: Path) -> None:
    for part in (ROOT / name for name in _PARTS):
        if part.is_dir():
            shutil.copytree(part, folder / part.name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(part, folder)


def _reports(text: str) -> Iterator[Row]:
    """Each command of the target prints one."""
    while text := text.lstrip():
        report, end = json.JSONDecoder().raw_decode(text)
        yield report
        text = text[end:]


def _timed(fill: Callable[[Path], None], target: str, game: str) -> Run:
    with tempfile.TemporaryDirectory() as name:
        fill(folder := Path(name))
        compileall.compile_dir(folder / "ruleproof", quiet=1)  # Setting up does this too.
        command = folder / "bin" / "ruleproof"
        command.parent.mkdir()
        command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m ruleproof "$@" --format json\n')
        command.chmod(0o755)
        make = ["make", "--silent", "--no-print-directory", target, f"GAME={game}", "BIN=bin", "READY="]
        cost = measured(make, folder, {"PYTHONPATH": name})
    return Run(cost.seconds, [row for report in _reports(cost.output) for row in report["results"]])


def _busy(rows: Sequence[Row]) -> float:
    """The seconds that workers spent on these. The goals of one search all give the time of the whole."""
    tasks = {(row["subject"], repr(row["constants"]), row["seconds"]) for row in rows}
    return float(sum(seconds for *_, seconds in tasks))


def _proved(rows: Sequence[Row]) -> int:
    return sum(row["verdict"] == "proved" for row in rows)


def _line(label: str, seconds: Sequence[float], rows: Sequence[Sequence[Row]]) -> str:
    cells = (f"{each:>10.1f} s{_proved(own):>8}" for each, own in zip(seconds, rows, strict=True))
    return f"{label:<24}{''.join(cells)}{seconds[0] / seconds[1]:>8.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", nargs="?", default=BEFORE)
    parser.add_argument("--full", action="store_true", help="time `make verify-full`")
    parser.add_argument("--game", choices=GAMES, help="only this game")
    options = parser.parse_args()
    target = "verify-full" if options.full else "verify"
    fills = partial(_export, options.revision), _copy_working_tree
    runs = [_timed(fill, target, options.game or "") for fill in fills]
    print(f"{'':<24}{options.revision:>12}{'proved':>8}{'now':>12}{'proved':>8}{'ratio':>8}")
    for game in GAMES:
        if all(rows := [run.of(game) for run in runs]):
            print(_line(f"{game}, workers' time", list(map(_busy, rows)), rows))
    print(_line(f"{target}, wall time", [run.seconds for run in runs], [run.rows for run in runs]))


if __name__ == "__main__":
    main()
