"""`attrs.evolve` and `model_copy`. They are found by name, since neither library is imported."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence

from ruleproof import logic
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types.annotations import record_type
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.state.classes import own_method, require_modelled
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, Value, class_of
from ruleproof.symbolic.values.records import Struct


def _evolve(ev: Evaluator, args: Sequence[Value], changes: Mapping[str, Value]) -> Value:
    def on_one(value: Value) -> Value:
        if (schema := schema_of(cls := class_of(value))) is None or schema.is_pydantic:
            raise Refusal("evolve is modelled for an instance of an attrs class")
        members = (each for each in schema.members.values() if each.keyword not in (None, *changes))
        return ev.call(cls, (), {**changes, **{str(e.keyword): ev.attribute(value, e.name) for e in members}})

    if len(args) != 1:
        raise Refusal("evolve is modelled with one positional argument")
    return ev.flow.each(args[0], on_one)


def _model_copy(ev: Evaluator, args: Sequence[Value], options: Mapping[str, Value]) -> Value:
    """The update is not validated. An immutable record is taken to be valid, so no other is modelled."""
    schema = schema_of(cls := class_of(args[0])) if len(args) == 1 else None
    if schema is None or options.keys() - {"update"} or own_method(cls, "__copy__"):
        raise Refusal("model_copy is modelled with no option but `update`")
    require_modelled(cls)
    changes, update = {}, options.get("update")
    if update is not None:
        if class_of(update) is not dict:
            raise Refusal("the update of model_copy is modelled if it is a dict")
        for name in schema.members:
            has_it = ev.truth(ev.call(operator.contains, [update, name]))
            if has_it is logic.TRUE:
                changes[name] = ev.call(operator.getitem, [update, name])
        others = logic.equal(form_of(ev, update).length(ev), logic.integer(len(changes)))
        ev.flow.refuse_if(logic.negate(others), "the update of model_copy must name known fields")
    form = Struct.of(ev, args[0]).with_fields(changes)
    if not schema.is_frozen:
        return ev.heap.new(form)
    for name, value in changes.items():
        is_within = ev.contracts.fits(value, record_type(cls).fields[name])
        ev.flow.refuse_if(logic.negate(is_within), f"model_copy may put {name} outside its type, unvalidated")
    holds = rules.invariants_hold(ev.contracts, made := form.lowered())
    ev.flow.refuse_if(logic.negate(holds), f"model_copy may break an invariant of {cls.__name__}")
    return made


COPIERS = {("attr", "evolve"): _evolve, ("pydantic", "BaseModel.model_copy"): _model_copy}
