"""The latest verification results of the served specs, and a run that renews them."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ruleproof.driver.cache import Cache
from ruleproof.driver.judging import Judged
from ruleproof.driver.session import Listener, Session
from ruleproof.driver.tasks import Command, Options
from ruleproof.driver.workers.child import report_progress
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
from ruleproof.web.explorer.failures import folders, summary
from ruleproof.web.messages import Json

_SECONDS_BETWEEN_SAVES = 0.5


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
    """Returns the id of the row's counterexample, unless a run at other constants has overwritten it."""
    with contextlib.suppress(RuleproofError):
        if (
            row["saved"]
            and (found := summary(folder / row["saved"]))
            and found["constants"] == row["constants"]
        ):
            return str(found["id"])
    return None


def latest_results(texts: Sequence[str], constants: Constants) -> list[Json]:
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


class _Recorder(Listener):
    """Saves results for the page as they come, several at a time, since each save rewrites the file."""

    def __init__(self) -> None:
        self._started = self._saved_at = time.time()
        self._unsaved: list[Judged] = []

    def decided(self, results: Sequence[Judged], explorations: Sequence[Exploration]) -> None:
        self._unsaved += results

    def working(self, done: int, total: int, running: Mapping[str, int]) -> None:
        if time.time() > self._saved_at + _SECONDS_BETWEEN_SAVES:
            self.save()
        report_progress({"done": done, "total": total, "running": list(running)})

    def save(self) -> None:
        latest.keep(self._unsaved, self._started)
        self._unsaved, self._saved_at = [], time.time()


def verify(texts: Sequence[str], constants: Constants, resources: Resources) -> None:
    recorder = _Recorder()
    Session(Command.VERIFY, Options(resources=resources), None, recorder, Cache()).run(texts, constants)
    recorder.save()
