"""The state of an evaluation that proves a lemma, or that uses some in place of bodies."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ruleproof.declarations.functions import Declaration


class Opacity:
    def __init__(self, opaque: frozenset[Declaration]) -> None:
        self.opaque = opaque
        """The functions whose bodies are not run."""
        self.is_citing = False
        """Whether a call of a theorem cites it as a lemma, and does not run it."""
        self.cited: dict[Callable[..., Any], None] = {}

    def cite(self, lemma: Callable[..., Any]) -> None:
        self.cited[lemma] = None

    @contextmanager
    def citing(self, is_citing: bool) -> Iterator[None]:
        before, self.is_citing = self.is_citing, is_citing
        try:
            yield
        finally:
            self.is_citing = before
