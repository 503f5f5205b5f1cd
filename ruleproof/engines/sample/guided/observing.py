"""What the probes saw in one run: the latest tests, and how near each test came to either outcome."""

from __future__ import annotations

import contextlib
import re
from collections import deque
from typing import Any, NamedTuple

from ruleproof.engines.sample.guided.distances import Gaps, gaps_for

TRUTH = "truth"
MATCHERS = ("match", "fullmatch", "search")
LETTER_TESTS = {
    **{"isdigit": "0123456789", "isdecimal": "0123456789", "isnumeric": "0123456789", "isspace": " \t\n"},
    **{"isalpha": "abcXYZ", "isalnum": "abXY01", "isidentifier": "abc_", "islower": "abc", "isupper": "ABC"},
}
"""The tests of a string's letters, each with some letters that pass it."""
METHODS = {"startswith", "endswith", *MATCHERS, *LETTER_TESTS}

_MOST_PER_SITE = 40
_RECENT = 4


class Test(NamedTuple):
    """One evaluation of a comparison or a predicate. A pattern or a prefix is its right side."""

    relation: str
    left: Any
    right: Any = None

    @property
    def gaps(self) -> Gaps | None:
        relation, left, right = self
        if relation in LETTER_TESTS:
            return (1, 0) if not getattr(left, relation)() else (0, 1)
        if relation in MATCHERS:
            with contextlib.suppress(re.error):
                return (1, 0) if getattr(re, relation)(right, left) is None else (0, 1)
            return None
        return gaps_for(relation, left, right)


Target = tuple[int, bool]
"""A place in the code, and an outcome of the test that stands there."""


class Observer:
    def __init__(self) -> None:
        self._relations: list[str] = []
        self._lefts: dict[int, Any] = {}
        self._counts: dict[int, int] = {}
        self.settled: set[int] = set()
        """The sites at which both outcomes have been seen, so that there is nothing more to measure."""
        self.nearest: dict[Target, tuple[float, Test]] = {}
        self.recent: deque[Test] = deque(maxlen=_RECENT)

    def new_site(self, relation: str) -> int:
        self._relations.append(relation)
        return len(self._relations) - 1

    def start(self) -> None:
        self.nearest, self._counts = {}, {}
        self.recent.clear()

    # The probes call these.

    def left(self, site: int, value: Any) -> Any:
        self._lefts[site] = value
        return value

    def right(self, site: int, value: Any) -> Any:
        self._lefts[site + 1] = value
        self._note(site, Test(self._relations[site], self._lefts[site], value))
        return value

    def truth(self, site: int, value: Any) -> Any:
        self._note(site, Test(TRUTH, value))
        return value

    def arguments(self, site: int, *values: Any) -> tuple[Any, ...]:
        relation, owner = self._relations[site], self._lefts[site]
        if relation not in MATCHERS:
            if type(owner) is str:
                self._note(site, Test(relation, owner, *values[:1]))
            return values
        is_module = type(owner) is type(re)
        pattern, text = (*(values if is_module else (owner, *values)), None, None)[:2]
        if type(pattern).__name__ == "Pattern" and type(pattern) is not re.Pattern:
            pattern = getattr(pattern, "pattern", None)  # Another library has much the same syntax.
        if type(text) is str and type(getattr(pattern, "pattern", pattern)) is str:
            self._note(site, Test(relation, text, pattern))
        return values

    def _note(self, site: int, test: Test) -> None:
        self.recent.append(test)
        if site in self.settled:
            return
        self._counts[site] = count = self._counts.get(site, 0) + 1
        if count <= _MOST_PER_SITE and (gaps := test.gaps) is not None:
            for target, gap in ((site, True), gaps[0]), ((site, False), gaps[1]):
                if target not in self.nearest or gap < self.nearest[target][0]:
                    self.nearest[target] = gap, test
