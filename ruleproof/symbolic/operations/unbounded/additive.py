"""A recursion that adds up a collection, written as a `sum`, whose laws the prover knows.

The *weight* of an item is what the body gives for that item alone, with 0 for each call of itself. That the
function is the sum of the weights is only a guess, which its own claim proves by induction.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Collection, Integer, Type, alternatives_in, is_rational
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, Term
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.operations.iteration import iterate_through_filters
from ruleproof.symbolic.operations.unbounded.arguments import Known
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Value, class_of
from ruleproof.symbolic.values.sequences import tuple_of
from ruleproof.symbolic.values.streams import AnyOrder, Stream, Visit


def _kind_of(described: Type) -> type | None:
    match alternatives_in(described):
        case [Collection(kind)] if kind in (tuple, frozenset, Map):
            return kind
    return None


def summable_parameters(declaration: Declaration) -> Iterator[str]:
    """Those that the function might add up. Nothing may change, since its body is run more than once."""
    types, results = declaration.parameter_types, alternatives_in(declaration.result_type)
    is_a_number = all(isinstance(each, Integer) or is_rational(each) for each in results)
    if declaration.is_recursive and is_a_number and not any(each.holds_mutable for each in types.values()):
        yield from (name for name, each in types.items() if _kind_of(each))


def as_a_sum(ev: Evaluator, declaration: Declaration, known: Known, name: str) -> Value:
    kind, whole = _kind_of(declaration.parameter_types[name]), known[name]
    given = {each: known[each] for each in declaration.signature.parameters}

    def weight(item: Value) -> Value:
        alone = ev.call(kind, [tuple_of(item)]) if kind is not tuple else tuple_of(item)
        with ev.lemmas.weighing(declaration, ev.limiter.depth + 1):
            return rules.run(ev.contracts, declaration, *declaration.unbind({**given, name: alone}), {})

    items = ev.call(ev.attribute(whole, "items"), []) if kind is Map else whole

    def weights(visit: Visit, promise: AnyOrder | None) -> None:
        iterate_through_filters(ev, items, lambda each: visit(weight(each)), promise)

    return ev.call(sum, [Stream(weights)])


def is_the_same(ev: Evaluator, a: Value, b: Value) -> Term:
    """Whether two numbers are equal and of one class."""

    def as_option(x: Value) -> Term:
        return ev.flow.test_each(b, lambda y: equal(ev, x, y) if class_of(x) is class_of(y) else FALSE)

    return ev.flow.test_each(a, as_option)
