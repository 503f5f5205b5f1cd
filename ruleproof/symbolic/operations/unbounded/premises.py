"""Guessed preconditions, for a recursive function whose own claim does not hold of all its arguments.

A walk through a graph may rely on the visited nodes being in the graph, without saying so. If its claim is
proved under such a *premise*, it is a lemma for the calls that are shown to meet it.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Collection, Type, alternatives_in, outline
from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.symbolic.operations.iteration import iterate
from ruleproof.symbolic.operations.unbounded.arguments import Known
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.limits import Premise
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.values.streams import Stream


def _as_keyed(described: Type | None) -> Collection | None:
    match alternatives_in(described) if described else []:
        case [Collection(kind) as only] if kind in (frozenset, Map):
            return only
    return None


def likely_premises(declaration: Declaration) -> Iterator[Premise]:
    types = declaration.parameter_types
    if not declaration.is_recursive or any(each.holds_mutable for each in types.values()):
        return
    keyed = {name: found for name, each in types.items() if (found := _as_keyed(each))}
    for (outer, whole), inner in itertools.product(keyed.items(), keyed):
        members = _as_keyed(whole.value) if inner == outer else keyed[inner]
        if members and members.kind is frozenset and outline(members.element) == outline(whole.element):
            yield Premise(inner, outer)


def meets(ev: Evaluator, premise: Premise, known: Known) -> Term:
    keys = ev.call(frozenset, [known[premise.outer]])

    def is_among_keys(members: Value) -> Value:
        return ev.call(ev.attribute(members, "issubset"), [keys])

    if premise.inner != premise.outer:
        return ev.truth(is_among_keys(known[premise.inner]))
    values = ev.call(ev.attribute(known[premise.inner], "values"), [])
    tests = Stream(lambda visit, promise: iterate(ev, values, lambda x: visit(is_among_keys(x)), promise))
    return ev.truth(ev.call(all, [tests]))
