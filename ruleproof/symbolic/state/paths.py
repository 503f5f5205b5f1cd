"""The conditions that lead to a point in a program, and what they imply."""

from __future__ import annotations

from ruleproof import logic
from ruleproof.logic import TRUE, Term
from ruleproof.logic.facts import Facts


class Path:
    """The conditions that lead to a point, as a list that shares its beginning with other paths."""

    __slots__ = ("_facts", "_term", "condition", "depth", "parent")

    def __init__(self, parent: Path | None = None, condition: Term = TRUE) -> None:
        self.parent = parent
        self.condition = condition
        self.depth: int = 0 if parent is None else parent.depth + 1
        self._term = TRUE if parent is None else None
        self._facts = Facts() if parent is None else None

    def given(self, condition: Term) -> Path:
        return self if condition is TRUE else Path(self, condition)

    @staticmethod
    def knowing(hypothesis: Term) -> Path:
        """A new beginning at which the hypothesis settles branches, without being part of any condition."""
        path = Path()
        path._facts = Facts().given(hypothesis)
        return path

    @property
    def term(self) -> Term:
        if self._term is None:
            assert self.parent is not None
            self._term = logic.both(self.parent.term, self.condition)
        return self._term

    @property
    def facts(self) -> Facts:
        if self._facts is None:
            assert self.parent is not None
            self._facts = self.parent.facts.given(self.condition)
        return self._facts

    def since(self, ancestor: Path) -> Term:
        """The conditions that were added after `ancestor`."""
        conditions, path = [], self
        while path is not ancestor and path.parent is not None:
            conditions.append(path.condition)
            path = path.parent
        return conditions[0] if len(conditions) == 1 else logic.all_of(conditions)

    def common(self, other: Path) -> Path:
        """The last point that the two paths share."""
        a, b = self, other
        while a is not b:
            a, b = (a, b) if a.depth >= b.depth else (b, a)
            if a.parent is None:
                break
            a = a.parent
        return a
