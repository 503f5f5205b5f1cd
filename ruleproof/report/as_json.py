"""A report as JSON, in the shape that docs/commands.md promises."""

from __future__ import annotations

import json
from dataclasses import asdict

from ruleproof.driver.baselines.entries import as_row
from ruleproof.driver.judging import Judged
from ruleproof.driver.session import Report

SCHEMA = 1


def _result(judged: Judged) -> dict[str, object]:
    result, example = judged.result, judged.result.counterexample
    return {
        "subject": result.subject,
        "kind": result.kind,
        "claim": result.claim,
        "file": result.file,
        "line": result.line,
        "verdict": result.verdict,
        "expected": "refuted" if result.expects_refutation else "holds",
        "engine": result.engine,
        "strategies": list(result.strategies),
        "constants": result.constants,
        "reason": result.reason,
        "assumes": list(result.assumes),
        "warnings": list(result.warnings),
        "seconds": round(result.seconds, 3),
        "cached": result.is_cached,
        "accepted": judged.accepted,
        "in_baseline": judged.known is not None,
        "fired": result.fired,
        "audit": result.audit and {key: each for key, each in vars(result.audit).items() if key != "record"},
        "failed_check": result.failed_check and asdict(result.failed_check),
        "counterexample": example
        and {
            "arguments": example.arguments,
            "calls": list(example.calls),
            "error": example.error,
            "initial": example.initial,
            "loop": example.loop,
            "trace": None if example.trace is None else [asdict(step) for step in example.trace],
            "drawings": example.drawings,
            "saved": result.saved,
        },
    }


def as_json(report: Report) -> str:
    machines = [
        {key: value for key, value in vars(each).items() if key != "diagram"} for each in report.explorations
    ]
    left_out = [{"subject": each.subject, "file": each.file, "line": each.line} for each in report.left_out]
    results = list(map(_result, report.results))
    whole = {"schema": SCHEMA, "results": results, "machines": machines, "left_out": left_out}
    if report.baselines:
        whole["mended"] = [
            {"baseline": b.file, **as_row(each)} for b in report.baselines for each in b.mended
        ]
    return json.dumps(whole, indent=1)
