"""Opaque functions and cited lemmas, for proofs over finite types.

A call of an opaque function is a set of new variables: its result, and whether it fails. All that is known of
them is what the cited lemmas say, and that equal arguments give equal outcomes (Ackermann's reduction).

That is sound under this reading: a call *fails* unless it returns, breaks no contract, makes no free choice,
and gives a result of just the classes that its type names. Only a lemma can rule that out, so its own proof
must show all four for each call that it makes. `watched` and `require_determinate` see to that.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ruleproof import logic
from ruleproof.declarations.functions import Declaration, declaration_of
from ruleproof.declarations.sources import Place
from ruleproof.declarations.types.model import Type
from ruleproof.language.theorems import THEOREM
from ruleproof.logic import FALSE, Op, Term, negate, postorder
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic.datamodel.shapes import Purpose, Shape
from ruleproof.symbolic.operations.invariants import check_new, checked_call, preconditions_hold
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.rows import Row, is_plain, row_of
from ruleproof.symbolic.operations.typecheck import require_type
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR, UnmodelledPath
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.opacity import Opacity
from ruleproof.symbolic.state.values import Refusal, Value, lowered, term_of

CONTRADICTED = UnmodelledPath("a lemma is false here", Place("", 0))
"""No real run takes this path, once the lemma is proved."""

Run = Callable[[Sequence[Value]], Value]


class _Application(NamedTuple):
    function: Declaration
    arguments: tuple[Row, ...]
    result: Shape
    outcome: Row
    """Whether it fails, and then the variables of the result."""


_applications: dict[tuple[Declaration, tuple[Row, ...]], _Application] = {}
_owners: dict[Term, _Application] = {}


def watched(
    ev: Evaluator,
    opacity: Opacity,
    function: Callable[..., Any],
    declaration: Declaration | None,
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    run: Run,
) -> Value:
    """Make a call in an evaluation that proves or uses lemmas. `run` makes it in the usual way."""
    # Such a call may go differently elsewhere: it runs without its contracts, or while a lock is held.
    if any(each is declaration or not isinstance(each, Declaration) for each in ev.contracts.suspended):
        raise Refusal("lemmas do not cover a lock, or a contract that calls its own function")
    if opacity.is_citing and hasattr(function, THEOREM):
        return _cite(ev, opacity, function, args, kwargs)

    def call() -> Value:
        if declaration is None:
            return run(args)
        if declaration in opacity.opaque and ev.flow.handler is None:  # A handler needs the real exception.
            return checked_call(ev, declaration, args, kwargs, partial(_unknown_result, ev, declaration))
        result = run(args)
        if is_plain(declaration.result_type):
            row_of(ev, result, declaration.result_type)
        return result

    return ev.summaries.call((function, opacity.is_citing), args, kwargs, call)


def require_determinate(ev: Evaluator) -> None:
    if ev.choices.variables or ev.limiter.limits.is_any_size:
        raise Refusal("lemmas cover only finite types, and no code that makes a free choice")


def _rows(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> tuple[Row, ...]:
    names, types = declaration.signature.parameters, declaration.parameter_types
    if declaration.is_variadic or not names.keys() <= types.keys():
        raise Refusal(f"each parameter of {declaration.name} needs a type, and none may be starred")
    if hasattr(declaration.body, "__wrapped__") or hasattr(declaration.body, "__signature__"):
        raise Refusal(f"a decorator of {declaration.name} may tell apart calls that its signature does not")
    return tuple(row_of(ev, known[name], types[name]) for name in names)


def _unknown_result(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> Value:
    if (key := (declaration, _rows(ev, declaration, known))) not in _applications:
        name = f"{declaration.name}()#{len(_applications)}"
        layout, expected = Layout(Purpose.INPUT, Limits()), declaration.result_type
        if not is_plain(expected) or ((shape := layout.shape(expected, name)) and layout.cuts):
            raise Refusal(f"{declaration.name} is opaque and gives {expected}, which is not plain")
        made = _applications[key] = _Application(*key, shape, (logic.flag(f"{name} fails"), *shape.variables))
        _owners.update(dict.fromkeys(made.outcome, made))
    result, is_valid = _applications[key].result.build(ev)
    ev.flow.violate_if(logic.either(_applications[key].outcome[0], negate(is_valid)))
    return result


def _cite(
    ev: Evaluator,
    opacity: Opacity,
    lemma: Callable[..., Any],
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
) -> Value:
    """The lemma tells nothing about arguments that are no input of it."""
    claim = FunctionClaim(lemma.__name__, lemma)
    bound = ev.contracts.bind(claim.declaration, args, kwargs)
    _rows(ev, claim.declaration, bound)
    known = {name: bound[name] for name in claim.parameters}

    def check(value: Value, expected: Type) -> None:
        require_type(ev, value, expected)
        check_new(ev, value)

    def is_input() -> Value:
        for name, expected in claim.parameters.items():
            ev.summaries.call((_cite, expected), [known[name]], {}, partial(check, known[name], expected))
        return lowered(preconditions_hold(ev, claim.declaration, known))

    with opacity.citing(False):
        end, events, _ = ev.flow.attempt(is_input)
        applies = FALSE if end is None else logic.all_of([term_of(end.value), *map(negate, events.values())])
        _, events, _ = ev.flow.attempt(partial(claim.check, ev.contracts, known))
    opacity.cite(lemma)
    ev.flow.record(logic.both(applies, events.get(ERROR, FALSE)), CONTRADICTED)
    return True


def opaque_declarations(functions: Iterable[Callable[..., Any]]) -> frozenset[Declaration]:
    return frozenset(map(declaration_of, functions))


def facts_from(ev: Evaluator, opacity: Opacity, citations: Thunk) -> tuple[Term, list[UnmodelledPath]]:
    """What the cited lemmas say, and the points at which the citing has met something unmodelled."""
    with opacity.citing(True):
        _, events, _ = ev.flow.attempt(citations)
    refused = [each for each in events if each is not ERROR and each is not CONTRADICTED]
    return negate(events.get(CONTRADICTED, FALSE)), refused


def congruence(formula: Term) -> Term:
    """The calls in the formula, and those in their arguments, agree where their arguments do."""
    calls: dict[Declaration, dict[Term, _Application]] = defaultdict(dict)
    seen: set[Term] = set()
    roots = [formula]
    while terms := postorder(roots, seen):
        seen.update(terms)
        found = [_owners[each] for each in terms if each.op is Op.VARIABLE and each in _owners]
        for each in found:
            calls[each.function][each.outcome[0]] = each
        roots = [term for each in found for row in each.arguments for term in row]
    known: dict[tuple[int, int], Term] = {}

    def same(a: Row, b: Row) -> Term:
        if (key := (id(a), id(b))) not in known:
            known[key] = logic.all_of(map(logic.equal, a, b))
        return known[key]

    return logic.all_of(
        logic.either(negate(is_same_call), same(a.outcome, b.outcome))
        for group in calls.values()
        for a, b in itertools.combinations(group.values(), 2)
        if (is_same_call := logic.all_of(map(same, a.arguments, b.arguments))) is not FALSE
    )
