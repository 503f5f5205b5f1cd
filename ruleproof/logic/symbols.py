"""Function symbols, each with the axioms that describe it.

A term is still a Boolean or an integer. A sequence, a set or a tree is an integer that names it, and symbols
give its size and its parts. A quantifier or a sum is a symbol too, applied to what it captures, so no pass
over terms meets a binder. A formula needs just the axioms of the symbols in it.

Every axiom must be true of one intended meaning of the symbols, for all values of the variables, whichever
path of a program made it. Then the axioms cannot contradict each other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ruleproof.logic.domain import Domain
from ruleproof.logic.term import TRUE, Op, Term, node, postorder

ANY = Domain()


class _BoundName(str):
    """The name of a variable that a quantifier, a sum or an axiom ranges over."""


def bound(name: str, domain: Domain | None = ANY) -> Term:
    """Return a new bound variable, which is a Boolean if it has no domain."""
    return Term(Op.VARIABLE, (), _BoundName(name), domain)


def is_bound(term: Term) -> bool:
    return type(term.data) is _BoundName


def bound_in(roots: Iterable[Term]) -> list[Term]:
    return list(filter(is_bound, postorder(roots)))


@dataclass(frozen=True)
class Axiom:
    """`premise` implies `body`, for all values of the bound variables within their domains.

    The other fields only say which instances are worth making.
    """

    body: Term
    anchors: tuple[Term, ...] = ()
    """Applications that must all be present. They give a value to each bound variable of the premise."""
    premise: Term = TRUE
    hints: tuple[Term, ...] = ()
    """Terms whose applications may give values to the other variables, as those of the body may."""
    cost: int = 0
    """How many attempts leave it out, because its instances bring many new terms."""


class Symbol:
    def __init__(
        self, name: str, domain: Domain | None, describe: Callable[[], Iterable[Axiom]] = tuple
    ) -> None:
        """It is a predicate if it has no domain. `describe` is called when the axioms are first needed."""
        self.name, self.domain = name, domain
        self._describe = describe
        self._axioms: dict[Axiom, None] = {}

    def __call__(self, *args: Term) -> Term:
        return node(Op.APPLY, args, self, self.domain)

    def __repr__(self) -> str:
        return self.name

    def state(self, axiom: Axiom) -> None:
        self._axioms[axiom] = None

    @property
    def axioms(self) -> list[Axiom]:
        if self._describe is not tuple:
            self._axioms, self._describe = dict.fromkeys([*self._describe(), *self._axioms]), tuple
        return list(self._axioms)


WITNESS = Symbol("witness", None)
"""It is true of every integer. It is stated of witnesses, for a quantifier that has no other trigger."""


class Skolem:
    """A new function of the bound variables in `scope`, and of any further arguments."""

    def __init__(self, symbol: Symbol, scope: Sequence[Term]) -> None:
        self.symbol, self.scope = symbol, tuple(scope)

    def __call__(self, *args: Term) -> Term:
        return self.symbol(*self.scope, *args)


def has_symbols(terms: Iterable[Term]) -> bool:
    return any(term.op is Op.APPLY for term in terms)
