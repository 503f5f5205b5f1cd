"""Whether a result is good enough, and the exit status of a run."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePath

from ruleproof.driver.tasks import Command
from ruleproof.project.loading.settings import Settings
from ruleproof.verdicts import Kind, Result, Verdict


class Standing(IntEnum):
    """Each value is the exit status that it causes."""

    PASSED = 0
    FAILED = 1
    SHORT = 3


@dataclass(frozen=True)
class Judged:
    result: Result
    standing: Standing
    accepted: str | None = None
    """The project's reason for accepting a weaker verdict."""
    required: Verdict | None = None
    known: Standing | None = None
    """If it passes only because a baseline has it, the standing that it would have otherwise."""
    recorded: str | None = None
    """What a baseline says of the claim, if that is another outcome than this, better or worse."""


def judge(result: Result, command: Command, require: Verdict | None, settings: Settings) -> Judged:
    verdict = result.verdict
    if verdict.is_final:
        is_right = verdict is (Verdict.REFUTED if result.expects_refutation else Verdict.PROVED)
        return Judged(result, Standing.PASSED if is_right else Standing.FAILED)
    if result.kind is Kind.STATEFUL and command is Command.VERIFY:
        return Judged(result, Standing.PASSED)
    required = require or (Verdict.TESTED if command is Command.TEST else settings.require or Verdict.BOUNDED)
    if result.expects_refutation:
        required = Verdict.REFUTED
    elif _meets(verdict, required):
        return Judged(result, Standing.PASSED)
    for key, acceptance in settings.accept.items():
        file, _, subject = key.rpartition("::")
        is_named = subject == result.subject and (not file or PurePath(result.file).match(file))
        if is_named and _meets(verdict, acceptance.verdict):
            return Judged(result, Standing.PASSED, acceptance.reason)
    return Judged(result, Standing.SHORT, required=required)


def _meets(verdict: Verdict, required: Verdict) -> bool:
    """`unknown` never passes: it is what a timeout gives."""
    return verdict is not Verdict.UNKNOWN and verdict.strength >= required.strength


def exit_status(results: Iterable[Judged]) -> Standing:
    standings = {each.standing for each in results}
    return Standing.FAILED if Standing.FAILED in standings else max(standings, default=Standing.PASSED)
