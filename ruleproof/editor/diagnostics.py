"""Results and errors as an editor shows them: each on its line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from ruleproof.driver.judging import Judged, Standing
from ruleproof.report.as_text import details, title

SOURCE = "ruleproof"
_MARKS = {Severity.Error: "✗", Severity.Warning: "?", Severity.Information: "~", Severity.Hint: "✓"}
_PLACE = re.compile(r"(.+?):(\d+)(?::\d+)?: ")


def whole_line(line: int) -> types.Range:
    """Lines count from 1 here, and from 0 in the protocol."""
    return types.Range(types.Position(max(line, 1) - 1, 0), types.Position(max(line, 1), 0))


def _severity(judged: Judged) -> Severity:
    if judged.standing is not Standing.PASSED:
        return Severity.Error if judged.standing is Standing.FAILED else Severity.Warning
    if judged.result.warnings:
        return Severity.Warning
    return Severity.Hint if judged.result.verdict.is_final and not judged.known else Severity.Information


def summary(results: Sequence[Judged]) -> str:
    """The worst of a claim's results."""
    worst = min(results, key=_severity)
    return f"{_MARKS[_severity(worst)]} {worst.result.verdict}"


def of_result(judged: Judged, folder: Path) -> tuple[Path, types.Diagnostic]:
    """The result's paths are relative to `folder`."""
    result, related = judged.result, []
    if (check := result.failed_check) is not None:
        place = types.Location((folder / check.file).as_uri(), whole_line(check.line))
        related.append(types.DiagnosticRelatedInformation(place, check.message))
    lines = [f"{result.verdict}: {title(result)}", *details(judged, with_assumptions=False)]
    return folder / result.file, types.Diagnostic(
        range=whole_line(result.line),
        message="\n".join(lines).rstrip(),
        severity=_severity(judged),
        source=SOURCE,
        related_information=related or None,
    )


def of_failure(message: str, folder: Path, file: Path) -> types.Diagnostic:
    """Why a file could not be verified. It stands on the first line, unless it names a line of that file."""
    place = _PLACE.match(message)
    if place is not None and folder / place[1] == file:
        return types.Diagnostic(
            whole_line(int(place[2])), message[place.end() :], Severity.Error, source=SOURCE
        )
    return types.Diagnostic(whole_line(1), message, Severity.Error, source=SOURCE)
