"""One case of a claim about a function as terms: which inputs count, and on which of them it fails."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ruleproof import logic
from ruleproof.logic import FALSE, Domain, Term, negate
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.rules import Ending
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.inputs import Inputs
from ruleproof.symbolic.state.events import (
    Check,
    UnmodelledPath,
)
from ruleproof.symbolic.state.flow import PathState
from ruleproof.symbolic.state.unions import Union, choose, first_of
from ruleproof.symbolic.state.values import ABSENT, Value, term_of

_WAY = logic.variable("the case of sharing and of type variables", Domain(0, 255))
"""A model keeps its oldest variables simplest, so a counterexample shares an object only if it has to."""


@dataclass(frozen=True)
class Obligation:
    """All that an engine needs in order to decide one case of a claim."""

    inputs: Inputs
    assumed: Term
    """The condition that the inputs are valid, and belong to this case."""
    admitted: Term
    """The condition that the preconditions hold."""
    failure: Term
    """The condition that a check fails before anything unmodelled is met."""
    unmodelled: dict[UnmodelledPath, Term]
    cuts: tuple[str, ...]
    """The limits that were put on the inputs and on assumed results, in words."""
    fixed: Mapping[str, Value]
    is_abstract: bool
    """Whether some code was assumed instead of run, so that a failure may not be real."""
    relied_on: tuple[FunctionClaim, ...]
    """The claims that must hold too, because their contracts stood in for their bodies."""
    remarks: tuple[str, ...]
    checks: Sequence[Check]
    """The single checks that `failure` is made of, in order and with their places."""
    case: Case
    end: PathState | None
    """The result and the heap after the call, if any path gets there."""

    @property
    def returns(self) -> Term:
        """The condition that a call which does not fail gives a result, and no declared exception."""
        value = ABSENT if self.end is None else self.end.value
        if not isinstance(value, Union):
            return logic.boolean(value is not Ending.RAISED)
        raised = (at for at, each in enumerate(value.options) if each is Ending.RAISED)
        return negate(logic.any_of(logic.equal(value.tag, logic.integer(at)) for at in raised))


def joined(every: Sequence[Obligation]) -> Obligation:
    """One obligation for several ways of sharing, of which a variable picks one."""
    first, *others = every
    if not others:
        return first
    guards = [logic.equal(_WAY, logic.integer(at)) for at in range(len(others))]
    guards.append(negate(logic.any_of(guards)))
    which = term_of(first_of([(guard, at) for at, guard in enumerate(guards)]))

    def picked(terms: Iterable[Term]) -> Term:
        return logic.any_of(map(logic.both, guards, terms))

    paths = dict.fromkeys(path for each in every for path in each.unmodelled)
    end = next((each.end for each in every if each.end is not None), None)
    if end is not None:
        store = {ref: held for each in every if each.end for ref, held in each.end.store.items()}
        end = end._replace(
            store=store, value=choose(which, [e.end.value if e.end else ABSENT for e in every])
        )
    return Obligation(
        first.inputs.joined([each.inputs for each in others], which),
        picked(each.assumed for each in every),
        picked(each.admitted for each in every),
        picked(each.failure for each in every),
        {path: picked(each.unmodelled.get(path, FALSE) for each in every) for path in paths},
        tuple(dict.fromkeys(cut for each in every for cut in each.cuts)),
        first.fixed,
        any(each.is_abstract for each in every),
        tuple({(c.declaration, c.owner): c for each in every for c in each.relied_on}.values()),
        tuple(dict.fromkeys(remark for each in every for remark in each.remarks)),
        [
            check._replace(when=logic.both(guard, check.when))
            for guard, each in zip(guards, every, strict=True)
            for check in each.checks
        ],
        replace(first.case, instantiation=()),
        end,
    )
