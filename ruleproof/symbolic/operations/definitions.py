"""Reading what a generic copy has deferred: a module's value, or the limit in a type."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import cast

from ruleproof import logic
from ruleproof.declarations.deferred import Builtins, DeferredBound, Expression, definitions_in
from ruleproof.runtime.failures import short_place
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.state.constants import read_global
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Namespace, Scope
from ruleproof.symbolic.state.unions import Union, classes_of
from ruleproof.symbolic.state.values import Refusal, Value, is_number, lowered, term_of
from ruleproof.symbolic.values.sequences import Seq


def read_definition(ev: Evaluator, namespace: Mapping[str, object], name: str) -> Value:
    """The ordinary copy has the same text, and so tells whether any code may change the value."""
    definition, witness = definitions_in(namespace)[name], cast(Builtins, namespace["__builtins__"]).witness
    why = definition.why_unknown
    if not ev.limiter.limits.is_any_size:
        why = "only a proof for any size can read it"
    elif name not in witness or definition.name not in definition.witness:
        why = "it is assigned only at some values"
    if why is not None:
        raise Refusal(f"{name} ({short_place(definition.place)}) is not modelled here, since {why}")
    for home, own in ((witness, name), (definition.witness, definition.name)):
        read_global(ev.assumptions, cast(dict[str, object], home), own, home[own])
    return cast(Value, definition.value)


def value_of(ev: Evaluator, expression: Expression) -> Value:
    scope, place = Scope(frozenset(), None, Namespace(expression.home, False), is_call=True), ev.flow.place
    value = ev.value(scope, expression.node)
    ev.flow.move_to(place.file, place.line)
    return value


def initial_states(ev: Evaluator, expression: Expression) -> Sequence[Value]:
    """A list stands for its items, as in a `Machine`."""
    value = value_of(ev, expression)
    if not any(issubclass(each, list) for each in classes_of([value])):
        return [value]
    form = form_of(ev, value) if classes_of([value]) == {list} and not isinstance(value, Union) else None
    if not (isinstance(form, Seq) and form.is_fixed):
        raise Refusal("the number of initial states may not depend on a free constant")
    return form.items


def meets(ev: Evaluator, bound: DeferredBound, value: Value) -> Value:
    def compared(limit: Value, option: Value) -> Value:
        amount = ev.call(len, [option]) if bound.field.endswith("length") else option
        if not (is_number(limit) and is_number(amount)):
            raise Refusal("a bound that depends on a free constant is modelled for integers and lengths")
        x, y = logic.as_int(term_of(amount)), logic.as_int(term_of(limit))
        if bound.field == "multiple_of":
            ev.flow.fail_if(logic.equal(y, logic.integer(0)), ZeroDivisionError)
            return lowered(logic.equal(logic.modulo(x, y), logic.integer(0)))
        low, high = (y, x) if bound.field in ("gt", "ge", "min_length") else (x, y)
        return lowered((logic.less if bound.field in ("gt", "lt") else logic.at_most)(low, high))

    return ev.flow.each(value_of(ev, bound.limit), lambda each: ev.flow.each(value, partial(compared, each)))
