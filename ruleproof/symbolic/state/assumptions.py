"""What an evaluation took for granted, and what it cut short. The verdict must answer for both."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from ruleproof.declarations.functions import Declaration
from ruleproof.logic import Term
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.decimal_context import PRECISION, changed_settings
from ruleproof.symbolic.state.values import Refusal, serials

Application = tuple[list[Term], list[Term]]
"""The arguments and the results of one call of an uninterpreted function."""


class Cut(str):
    """An assumption that leaves some inputs out, so that a function's claim is only `bounded` by it."""


class Assumptions:
    def __init__(self, subject: Declaration | None) -> None:
        self.subject = subject
        """The function whose claim is being evaluated, or None for a machine."""
        self.is_inductive = False
        """Whether invariants, measures and laws may stand in for loops and recursion."""
        self.is_abstract = False
        """Whether some code was assumed instead of run, so that a failure may not be real."""
        self.oldest_stream = 0
        """An older stream may have been read by rounds of a loop that were not run."""
        self.has_raising_invariant = False
        """Whether an invariant might raise on one of the inputs."""
        self.cuts: dict[str, None] = {}
        """The limits that were put on values, in words."""
        self.remarks: dict[str, None] = {}
        """The reasons why a loop's annotations could not be used."""
        self.unproved: set[str] = set()
        """What has been passed to `assume`, here or in a call whose summary was used."""
        self._implicit: dict[Hashable, FunctionClaim] = {}
        self._recursive: dict[Hashable, FunctionClaim] = {}
        self._applications: dict[Hashable, list[Application]] = {}

    @property
    def relied_on(self) -> tuple[FunctionClaim, ...]:
        """The claims of the functions whose contracts stood in for their bodies."""
        return (*self._implicit.values(), *self._recursive.values())

    def start_case(self) -> None:
        """Implicit functions stay relied on, since a summary of a call of one may be used again."""
        self.is_abstract, self._applications, self._recursive = False, {}, {}

    @contextmanager
    def inducting(self, is_allowed: bool) -> Iterator[None]:
        self.is_inductive = is_allowed
        try:
            yield
        finally:
            self.is_inductive = False

    @contextmanager
    def skipping_rounds(self) -> Iterator[int]:
        """No stream that exists now may be read in here. Gives the serial number of this moment."""
        outer, self.oldest_stream = self.oldest_stream, next(serials)
        try:
            yield self.oldest_stream
        finally:
            self.oldest_stream = outer

    def assume(self, *texts: str) -> None:
        """Note what is taken for granted without a proof. Each text goes into the result's `assumes`.

        Call this on every use, and not only when a cache is filled, which another claim may have done.
        """
        self.unproved.update(texts)

    @contextmanager
    def apart(self) -> Iterator[set[str]]:
        """Collect what is assumed in here in a set of its own, which the caller must answer for."""
        outer, self.unproved = self.unproved, set()
        try:
            yield self.unproved
        finally:
            self.unproved = outer

    def assume_default_decimal_context(self) -> None:
        if changed_settings():
            raise Refusal("the decimal context was changed, and only the default one is modelled")
        self.assume(f"the decimal context is the default one, with {PRECISION} digits")

    def abstract(self) -> None:
        self.is_abstract = True

    def apply(self, function: Hashable, arguments: list[Term], results: list[Term]) -> list[Application]:
        """Note a call of an uninterpreted function, and give the earlier ones, which it must agree with."""
        self.is_abstract, calls = True, self._applications.setdefault(function, [])
        calls.append((arguments, results))
        return calls[:-1]

    def rely_on(self, claims: Mapping[Hashable, FunctionClaim], *, is_implicit: bool) -> None:
        (self._implicit if is_implicit else self._recursive).update(claims)

    def cut(self, notes: Iterable[str]) -> None:
        self.cuts.update(dict.fromkeys(notes))

    def remark(self, text: str) -> None:
        self.remarks[text] = None

    def note_raising_invariant(self) -> None:
        self.has_raising_invariant = True
