"""A report as SARIF 2.1.0. Viewers show each result as an alert, so a pass without a warning is none."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ruleproof.driver.judging import Judged, Standing
from ruleproof.driver.session import Report
from ruleproof.report.as_text import KNOWN, baseline_lines, details, title
from ruleproof.verdicts import Kind

_RULES = {
    Kind.CONTRACT: "A function keeps its contracts and types on all valid inputs",
    Kind.THEOREM: "A theorem is true for all its parameters",
    Kind.STEP: "An operation keeps its contracts and types on every reachable state",
    Kind.INVARIANT: "An invariant holds in every reachable state",
    Kind.DEADLOCK: "Something is enabled in every reachable state that is not final",
    Kind.PROPERTY: "A machine's runs have a property",
    Kind.STATEFUL: "Random runs of a machine break nothing",
}


def _plain(text: str) -> str:
    """In a message, braces would be placeholders and `[…](…)` a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _uri(file: str) -> str:
    path = Path(file)
    return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="replace")


def _location(file: str, line: int) -> dict[str, Any]:
    return {
        "physicalLocation": {"artifactLocation": {"uri": _uri(file)}, "region": {"startLine": max(1, line)}}
    }


def _against_the_baseline(judged: Judged) -> dict[str, Any]:
    if judged.known:
        return {"baselineState": "unchanged", "suppressions": [{"kind": "external", "justification": KNOWN}]}
    return {"baselineState": "updated" if judged.recorded else "new", "suppressions": []}


def _result(judged: Judged, has_baseline: bool) -> dict[str, Any]:
    result, check = judged.result, judged.result.failed_check
    identity = f"{_uri(result.file)} {result.kind} {title(result)}".encode()
    related = check and [{**_location(check.file, check.line), "message": {"text": _plain(check.message)}}]
    return {
        "ruleId": result.kind,
        "ruleIndex": list(_RULES).index(result.kind),
        "level": "error" if (judged.known or judged.standing) is Standing.FAILED else "warning",
        **(_against_the_baseline(judged) if has_baseline else {}),
        "message": {"text": _plain("\n".join([f"{result.verdict}: {title(result)}", *details(judged)]))},
        "locations": [_location(result.file, result.line)],
        **({"relatedLocations": related} if related else {}),
        "partialFingerprints": {"ruleproof/v1": hashlib.sha256(identity).hexdigest()},
        "properties": {
            "verdict": result.verdict,
            "subject": result.subject,
            "constants": result.constants,
            "assumes": result.assumes,
        },
    }


def as_sarif(report: Report) -> str:
    from importlib.metadata import version

    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in _RULES.items()]
    alerts = [
        each
        for each in report.results
        if each.known or each.result.warnings or each.standing is not Standing.PASSED
    ]
    invocation: dict[str, Any] = {"executionSuccessful": not report.is_interrupted}
    # A viewer that does not know `"baselineState": "absent"` would show what is mended as an alert.
    if lines := [line for each in report.baselines for line in baseline_lines(each)]:
        notes = [{"level": "note", "message": {"text": _plain(each)}} for each in lines]
        invocation["toolExecutionNotifications"] = notes
    run = {
        "tool": {"driver": {"name": "Ruleproof", "version": version("ruleproof"), "rules": rules}},
        "invocations": [invocation],
        "results": [_result(each, bool(report.baselines)) for each in alerts],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1)
