"""Which truth values of each quantifier a formula can make use of, as in Plaisted and Greenbaum's encoding.

`exists` has an axiom for where it is true, and one for where it is false. Where a formula gains nothing by
its being false, the second only makes instances that lead nowhere. To leave out an axiom is always sound.
"""

from __future__ import annotations

from ruleproof.logic import Op, Term
from ruleproof.logic.binders.quantifiers import Exists
from ruleproof.logic.symbols import Axiom, Symbol

_BOTH = (True, False)


class Polarities:
    def __init__(self) -> None:
        self._seen: set[tuple[Term, bool]] = set()
        self._wanted: set[tuple[Symbol, bool]] = set()

    def note(self, term: Term, truth: bool = True) -> None:
        """Say that a solver may have to give the term this truth value."""
        pending = [(term, truth)]
        while pending:
            if (pair := pending.pop()) in self._seen:
                continue
            self._seen.add(pair)
            term, truth = pair
            if term.op is Op.APPLY:
                self._wanted.add((term.data, truth))
            if term.op in (Op.NOT, Op.AND):
                pending += ((each, truth == (term.op is Op.AND)) for each in term.args)
            elif term.op in (Op.ITE, Op.SELECT) and term.is_bool:
                pending += ((term.args[0], each) for each in _BOTH)
                pending += ((each, truth) for each in term.args[1:])
            else:
                pending += ((arg, each) for arg in term.args for each in _BOTH)

    def note_axiom(self, axiom: Axiom) -> None:
        self.note(axiom.body)
        if _defined_case(axiom) is None:
            self.note(axiom.premise, False)

    def needs(self, axiom: Axiom) -> bool:
        return (case := _defined_case(axiom)) is None or case in self._wanted


def _defined_case(axiom: Axiom) -> tuple[Symbol, bool] | None:
    """The quantifier and the truth value whose meaning this axiom gives."""
    truth = axiom.premise.op is not Op.NOT
    subject = axiom.premise if truth else axiom.premise.args[0]
    return (subject.data, truth) if isinstance(subject.data, Exists) and axiom.anchors == (subject,) else None
