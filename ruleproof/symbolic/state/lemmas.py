"""What an evaluation may take from the proofs of other claims, and from its own by induction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from ruleproof.declarations.functions import Declaration
from ruleproof.logic import Term
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic.state.limits import Premise
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Refusal, Value


@dataclass(frozen=True)
class Effects:
    """What a caller must know of a function, besides its contract. The defaults are the best that can be."""

    changes: frozenset[str] = frozenset()
    """The parameters whose objects it may change."""
    is_function: bool = True
    """It changes nothing, and gives the same result for equal arguments."""
    is_fresh: bool = True
    """If its result can change, it is a new object, and no argument is kept in it."""
    is_exact: bool = True
    """Its result has just the classes that its type names."""
    numbers: frozenset[type] = frozenset()
    """The classes of its result, if its type is `Fraction`, which an `int` passes for too."""
    errors: frozenset[type[BaseException]] = frozenset()
    """The classes of the exceptions that may leave it. Its claim rules out those that are not declared."""
    takes_a_lock: bool = False
    recurs: bool = False
    is_natural: bool = False
    """It recurs and never gives a negative number, which its callers could not see without induction."""
    summed: str | None = None
    """The parameter over which its result is a sum, if there is one."""
    premise: Premise | None = None
    """What a call must meet besides its preconditions, for all of this to be known."""
    is_costly: bool = False
    """Its body has a loop or a recursion, or is hard to prove, so a caller does better with the contract."""
    reached: frozenset[Declaration] = frozenset()

    def joined(self, other: Effects) -> Effects:
        return Effects(
            self.changes | other.changes,
            self.is_function and other.is_function and not other.changes,
            self.is_fresh and other.is_fresh,
            self.is_exact and other.is_exact,
            self.numbers | other.numbers,
            self.errors | other.errors,
            self.takes_a_lock or other.takes_a_lock,
        )


class Lemmas:
    def __init__(self) -> None:
        self.proved: Callable[[FunctionClaim], Effects | None] = lambda claim: None
        """It tries to prove a callee's claim, and gives None if it cannot. An engine sets it."""
        self.subject: FunctionClaim | None = None
        self.assumed = Effects()
        """What the induction hypothesis says of the subject. It must cover what is `observed`."""
        self.observed: Effects | None = None
        self._arguments: list[Value] | None = None
        self.sizes: Callable[[], dict[str, Value]] | None = None
        """While the subject's own call runs, this gives the sizes of its arguments on entry."""
        self.has_induction = False
        """Whether the subject's own contract stood in for a call."""
        self.has_definition = False
        """Whether a recursive function was unfolded."""
        self.has_contract = False
        """Whether the contract of a function stood in for a body that could have been run."""
        self.has_loop = False
        self.reached: set[Declaration] = set()
        self.learnt: dict[Hashable, Term] = {}
        """Facts that need not be evaluated again. Some rest on the induction hypothesis, and end with it."""
        self.depth = 0
        """How many recursive functions are being unfolded."""
        self.is_restating = self.is_opening = self._is_learning = False
        """Whether a lemma's statement, a record's invariants, or any fact is being learnt."""
        self.weighed: tuple[Declaration, int] | None = None
        """While an item's weight is evaluated, the calls of this function at this depth give 0."""
        self._running: Counter[Declaration] = Counter()

    def expect(self, arguments: Iterable[Value], subject: FunctionClaim) -> None:
        """Note the arguments of the claim's call, which is about to be made."""
        self._arguments, self.subject = list(arguments), subject

    def is_the_claims_call(self, given: Sequence[Value]) -> bool:
        expected = self._arguments
        if expected is None or self._is_learning or list(map(id, expected)) != list(map(id, given)):
            return False
        self._arguments = None
        return True

    def observe(self, effects: Effects) -> bool:
        """Note what the subject's call did, and say whether the induction hypothesis allowed for it."""
        self.observed = (self.observed or self.assumed).joined(effects)
        return not self.has_induction or self.observed == self.assumed

    def weaken_hypothesis(self) -> bool:
        """Make the induction hypothesis cover what was observed, and say whether a call relied on less."""
        before, self.assumed = self.assumed, self.observed or self.assumed
        return self.has_induction and before != self.assumed

    def is_running(self, declaration: Declaration) -> bool:
        return self._running[declaration] > 0

    @contextmanager
    def running(self, declaration: Declaration) -> Iterator[None]:
        self._running[declaration] += 1
        try:
            yield
        finally:
            self._running[declaration] -= 1

    @contextmanager
    def _setting(self, name: str, value: object) -> Iterator[None]:
        before = getattr(self, name)
        setattr(self, name, value)
        try:
            yield
        finally:
            setattr(self, name, before)

    @contextmanager
    def proving(self, sizes: Callable[[], dict[str, Value]]) -> Iterator[None]:
        with self._setting("sizes", sizes), self._setting("learnt", {}):
            yield

    def unfolding(self) -> AbstractContextManager[None]:
        return self._setting("depth", self.depth + 1)

    def weighing(self, declaration: Declaration, depth: int) -> AbstractContextManager[None]:
        return self._setting("weighed", (declaration, depth))

    def restating(self) -> AbstractContextManager[None]:
        return self._setting("is_restating", True)

    def opening(self) -> AbstractContextManager[None]:
        return self._setting("is_opening", True)

    @contextmanager
    def learning(self) -> Iterator[None]:
        with self._setting("_is_learning", True), self._setting("weighed", None):
            yield


def own_claims(declaration: Declaration, known: Mapping[str, Value]) -> dict[Hashable, FunctionClaim]:
    """The claims that must be proved before the function's contracts may stand in for its body."""
    claims: dict[Hashable, FunctionClaim] = {}
    is_method = "self" in known and "self" not in declaration.parameter_types
    for owner in classes_of([known["self"]]) if is_method else [None]:
        claim = FunctionClaim(declaration.name, declaration.function, owner)
        if claim.why_untyped:
            raise Refusal(f"each parameter of {declaration.name} needs a type, and any default must be of it")
        claims[declaration, owner] = claim
    return claims
