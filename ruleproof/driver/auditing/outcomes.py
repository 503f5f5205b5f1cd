"""What the checks of an audit come to."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field


class Disagreement(BaseException):
    """Two parts of the toolkit contradict each other. This is no `Exception`, so no handler swallows it."""

    def __init__(self, what: str, **details: object) -> None:
        super().__init__(what)
        self.details = {"disagreement": what, **details}


@dataclass
class Tally:
    """Counts by the sort of thing, such as "queries". All that is to be checked begins as open."""

    open: Counter[str]
    confirmed: Counter[str] = field(default_factory=Counter)
    disagreement: dict[str, object] | None = None

    def confirm(self, sort: str, count: int = 1) -> None:
        self.confirmed[sort] += count
        self.open[sort] = max(0, self.open[sort] - count)
