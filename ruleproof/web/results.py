"""In a worker: the latest verification results of the served specs, and a run that renews them."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ruleproof.driver.cache import Cache
from ruleproof.driver.judging import Judged
from ruleproof.driver.session import Session
from ruleproof.driver.tasks import Command, Options
from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.discovery import claims_of, faults_of
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.loader import Spec, open_spec
from ruleproof.project.loading.targets import Target, resolve_all
from ruleproof.report import latest
from ruleproof.verdicts import Exploration
from ruleproof.web.catalog import Constants
from ruleproof.web.failures import folders, summary
from ruleproof.web.messages import Json


def _subjects(target: Target, spec: Spec) -> Iterator[tuple[Path, str]]:
    """The file and the subject of each row that is about the target."""
    for title in target.modules:
        module = spec.module(title)
        if vdm_specs.is_vdm(title):
            whole = vdm_specs.translated(target.root, title, spec.overrides)
            subjects = [
                each.title for name, each in whole.translation.subjects.items() if target.name in (None, name)
            ]
            yield from itertools.product(whole.contents, subjects)
        for name, claim in {**claims_of(module), **faults_of(module)}.items():
            if target.name in (None, name, name.partition(".")[0]):
                goals = claim.goals if isinstance(claim, MachineClaim) else ()
                yield from (
                    (Path(place.file), name) for place in (claim.place, *(each.place for each in goals))
                )


def _failure_of(row: Json, folder: Path) -> str | None:
    """Unless a run at other constants has since saved its own under that name."""
    with contextlib.suppress(RuleproofError):
        if (
            row["saved"]
            and (found := summary(folder / row["saved"]))
            and found["constants"] == row["constants"]
        ):
            return str(found["id"])
    return None


def recalled(texts: Sequence[str], constants: Constants) -> list[Json]:
    targets = resolve_all(texts)
    changed_at: dict[tuple[Path, str], float] = {}
    for target in targets:
        spec = open_spec(target.root, constants)
        subjects = list(_subjects(target, spec))
        changed_at |= dict.fromkeys(subjects, max(file.stat().st_mtime for file in spec.files))
    rows = []
    for folder in folders(targets):
        for row in latest.rows_in(folder):
            if (subject := ((folder / row["file"]).resolve(), row["subject"])) in changed_at:
                shown = {"is_stale": changed_at[subject] > row["time"], "failure": _failure_of(row, folder)}
                rows.append(row | shown)
    return rows


@dataclass
class _Keeper:
    report: Callable[[Json], None]
    started: float = field(default_factory=time.time)

    def decided(self, results: Sequence[Judged], explorations: Sequence[Exploration]) -> None:
        latest.keep(results, self.started)

    def working(self, done: int, total: int, running: Mapping[str, int]) -> None:
        self.report({"done": done, "total": total, "running": list(running)})


def verify(
    texts: Sequence[str], constants: Constants, resources: Resources, report: Callable[[Json], None]
) -> None:
    options = Options(resources=resources)
    Session(Command.VERIFY, options, resources.threads, None, _Keeper(report), Cache()).run(texts, constants)
