"""In a worker: verification results, from the cache or from a new run. Each is reported as it comes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ruleproof.language.resources import Resources
from ruleproof.language.verdicts import Exploration, Result
from ruleproof.report.as_text import details
from ruleproof.verify.cache import FOLDER, Cache
from ruleproof.verify.judging import Judged, judge
from ruleproof.verify.planning import NothingToCheck, plan
from ruleproof.verify.session import Session
from ruleproof.verify.tasks import Command, Options
from ruleproof.web.catalog import Constants, resolved
from ruleproof.web.failures import failure_id, summary
from ruleproof.web.messages import Json

Report = Callable[[Json], None]


def _named(result: Result) -> Json:
    return {name: getattr(result, name) for name in ("subject", "kind", "claim", "file", "line", "constants")}


def _row(judged: Judged, failure: str | None) -> Json:
    return {
        **_named(judged.result),
        "verdict": judged.result.verdict,
        "standing": judged.standing.name.lower(),
        "is_meant": judged.result.expects_refutation,
        "engine": judged.result.engine,
        "seconds": judged.result.seconds,
        "details": "\n".join(details(judged)),
        "failure": failure,
    }


def recalled(texts: Sequence[str], constants: Constants, resources: Resources, report: Report) -> None:
    """The cache holds a verdict only for the text as it is now, so none that is shown is out of date."""
    known: set[str] = set()
    missing: dict[str, Json] = {}
    cache = Cache()
    for command in (Command.VERIFY, Command.CHECK, Command.PROVE):
        try:
            jobs = plan(resolved(texts), command, constants, Options(resources=resources), resources.threads)
        except NothingToCheck:
            continue
        for job in jobs:
            keys = [repr((job.tasks[0].address, row.kind, row.line, row.claim)) for row in job.blanks]
            if known.issuperset(keys):
                continue
            if not FOLDER.is_dir() or (answer := cache.answer_to(job)) is None:
                if command is Command.VERIFY:
                    missing |= dict(zip(keys, map(_named, job.blanks), strict=True))
                continue
            rows = []
            for at, row in enumerate(answer.results):
                if len(keys) != len(answer.results) or keys[at] not in known:
                    failure = failure_id(*answer.replays[at], row.constants) if at in answer.replays else None
                    rows.append(_row(judge(row, command, None, job.settings), failure))
            known.update(keys)
            report({"rows": rows})
    report({"rows": [{**row, "verdict": None} for key, row in missing.items() if key not in known]})


@dataclass
class _Reporter:
    report: Report

    def decided(self, results: Sequence[Judged], explorations: Sequence[Exploration]) -> None:
        saved = (each.result.saved and summary(Path(each.result.saved)) for each in results)
        pairs = zip(results, saved, strict=True)
        self.report({"rows": [_row(judged, found["id"] if found else None) for judged, found in pairs]})

    def working(self, done: int, total: int, running: Mapping[str, int]) -> None:
        self.report({"progress": {"done": done, "total": total, "running": list(running)}})


def verified(texts: Sequence[str], constants: Constants, resources: Resources, report: Report) -> None:
    options = Options(resources=resources)
    session = Session(Command.VERIFY, options, resources.threads, None, _Reporter(report), Cache())
    report({"rows": [{**_named(row), "verdict": None} for row in session.run(texts, constants).left_out]})
