"""What the functions return: rows as in the JSON, which show themselves as text or in a notebook."""

from __future__ import annotations

import json
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from ruleproof.driver.judging import Standing, exit_status
from ruleproof.driver.session import Report
from ruleproof.report.as_html import as_fragment
from ruleproof.report.as_json import as_json
from ruleproof.report.as_text import lines_for, summary


class Results:
    """A sequence of results, whose attributes are the keys of the JSON. It is true if all of them pass."""

    def __init__(self, report: Report) -> None:
        self._report, found = report, json.loads(as_json(report))
        self._rows = list(map(_row, found["results"]))
        self.machines = [SimpleNamespace(**each) for each in found["machines"]]

    @property
    def verdict(self) -> str:
        """The weakest verdict among the results."""
        verdicts = (each.result.verdict for each in self._report.results)
        return str(min(verdicts, key=lambda each: (each.strength, each)))

    def __bool__(self) -> bool:
        return exit_status(self._report.results) is Standing.PASSED

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[SimpleNamespace]:
        return iter(self._rows)

    def __getitem__(self, at: int) -> SimpleNamespace:
        return self._rows[at]

    def __repr__(self) -> str:
        lines = [*lines_for(self._report.results, self._report.explorations), summary(self._report)]
        return "\n".join(line.plain for line in lines)

    def _repr_html_(self) -> str:
        return as_fragment(self._report)


def _row(found: dict[str, Any]) -> SimpleNamespace:
    if (example := found["counterexample"]) is not None:
        example["trace"] = example["trace"] and [SimpleNamespace(**step) for step in example["trace"]]
    if (check := found["failed_check"]) is not None:
        check["values"] = [SimpleNamespace(**each) for each in check["values"]]
        check["step"] = check["step"] and SimpleNamespace(**check["step"])
        found["failed_check"] = SimpleNamespace(**check)
    found["audit"] = found["audit"] and SimpleNamespace(**found["audit"])
    return SimpleNamespace(**{**found, "counterexample": example and SimpleNamespace(**example)})
