"""python -m benchmarks.proving [SECONDS]: `prove` beside CrossHair, with that long for each claim.

Both read the same files, one claim a process. A claim is decided if it is rightly proved for all inputs or
rightly refuted. CrossHair gets a virtual environment of its own, so that it adds nothing to ours.
"""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import Measured, measured
from benchmarks.peers import crosshair_python

ROOT = Path(__file__).parent.parent
MODELS = ROOT / "benchmarks" / "models"
SIZE = 6
ONE_SIDE_ONLY = "in BESIDE[line] if", "in BESIDE[line][:1] if"


class Claim(NamedTuple):
    project: str
    module: str
    name: str

    @property
    def truth(self) -> str:
        return "refuted" if "wrong" in self.project + self.name else "proved"


class Attempt(NamedTuple):
    verdict: str
    cost: Measured


EVERYDAY = [
    Claim("everyday", "everyday", name)
    for name in (
        *("clamp", "pages", "wrong_pages", "is_leap", "square_root", "largest", "wrong_search", "total_size"),
        *("wrong_file_name", "Tank.fill", "Tank.wrong_evaporate"),
    )
]
DOTS = [
    Claim("dots", "model.dots.rules", "line_between"),
    Claim("dots", "model.dots.rules", "draw"),
    Claim("dots", "proofs.dots", "no_double_box_is_missed"),
    Claim("wrong_dots", "model.dots.rules", "draw"),
]


def _edit(file: Path, old: str, new: str) -> None:
    if (text := file.read_text(encoding="utf-8")).count(old) != 1:
        raise SystemExit(f"{file.name} no longer has `{old}` once; bring benchmarks/proving.py up to date")
    file.write_text(text.replace(old, new), encoding="utf-8")


def _lay_out(folder: Path) -> None:
    """The game with the size as its default, since CrossHair imports it plainly; and a copy with a fault."""
    (folder / "everyday").mkdir()
    shutil.copy(MODELS / "everyday.py", folder / "everyday")
    for layer in ("spec", "model", "proofs"):
        shutil.copytree(ROOT / layer, folder / "dots" / layer)
    for side in ("width", "height"):
        _edit(folder / "dots/spec/dots.py", f'constant("{side}", 4)', f'constant("{side}", {SIZE})')
    shutil.copytree(folder / "dots", folder / "wrong_dots")
    _edit(folder / "wrong_dots/model/dots/rules.py", *ONE_SIDE_ONLY)


def _ours(claim: Claim, folder: Path, seconds: float) -> Attempt:
    target = f"{claim.module.replace('.', '/')}.py::{claim.name}"
    sizes = ["--set", f"width={SIZE}", "--set", f"height={SIZE}"] * (claim in DOTS)
    options = ["--timeout", str(seconds), "--jobs", "1", "--no-cache", "--format", "json"]
    command = [sys.executable, "-P", "-m", "ruleproof", "prove", target, *sizes, *options]
    cost = measured(command, folder / claim.project, statuses=(0, 1, 3))
    [result] = json.loads(cost.output)["results"]
    return Attempt(result["verdict"], cost)


def _theirs(claim: Claim, folder: Path, seconds: float) -> Attempt:
    command = [
        str(crosshair_python()),
        "-P",
        str(MODELS / "crosshair_side.py"),
        claim.module,
        claim.name,
        str(seconds),
    ]
    cost = measured(command, folder / claim.project, {"PYTHONPATH": f"{folder / claim.project}:{ROOT}"})
    return Attempt(cost.output.splitlines()[-1], cost)


def _row(label: str, *sides: tuple[str, Sequence[Attempt]]) -> list[float]:
    totals = [sum(each.cost.processor_seconds for each in attempts) for _, attempts in sides]
    cells = (
        f"{verdict:>14}{sum(each.cost.seconds for each in attempts):>7.1f} s{total:>7.1f} s"
        for (verdict, attempts), total in zip(sides, totals, strict=True)
    )
    print(f"{label:<36}{''.join(cells)}", flush=True)
    return totals


def _group(title: str, claims: Sequence[Claim], folder: Path, seconds: float) -> None:
    sides: tuple[list[Attempt], list[Attempt]] = [], []
    for claim in claims:
        for side, attempt in zip(sides, (_ours, _theirs), strict=True):
            side.append(found := attempt(claim, folder, seconds))
            if found.verdict in ("proved", "refuted") and found.verdict != claim.truth:
                raise SystemExit(f"{claim.name} is wrongly {found.verdict}:\n{found.cost.output}")
        label = claim.name + ", with a fault" * ("wrong" in claim.project)
        _row(label, *((side[-1].verdict, side[-1:]) for side in sides))
    counts = (
        sum(each.verdict == claim.truth for each, claim in zip(side, claims, strict=True)) for side in sides
    )
    ours, theirs = _row(
        title, *((f"{n} of {len(claims)}", side) for n, side in zip(counts, sides, strict=True))
    )
    print(f"{'  CrossHair / prove, in processor time':<40}{theirs / ours:>8.1f}×\n", flush=True)


def main(seconds: float = 20) -> None:
    crosshair_python()
    heads = "".join(f"{tool:>14}{'wall':>9}{'cpu':>9}" for tool in ("prove", "CrossHair"))
    print(f"{f'{seconds:g} s a claim':<36}{heads}")
    with tempfile.TemporaryDirectory() as name:
        _lay_out(folder := Path(name))
        _group("everyday code, decided", EVERYDAY, folder, seconds)
        _group(f"Dots and Boxes {SIZE}×{SIZE}, decided", DOTS, folder, seconds)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
