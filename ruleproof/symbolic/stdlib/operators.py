"""The functions of `operator`, and `bool`.

They share their code with Python's syntax, so comparing them with CPython tests the operators of every kind.
"""

from __future__ import annotations

import ast
import operator
from functools import partial

from ruleproof import logic
from ruleproof.symbolic.datamodel.kind import Operator, Relation
from ruleproof.symbolic.operations import comparisons, operators, subscripts
from ruleproof.symbolic.operations.models import models, written_as
from ruleproof.symbolic.operations.parameters import Integer
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Value, lowered
from ruleproof.symbolic.stdlib import prelude

written_as(operator.attrgetter, prelude.attrgetter)
written_as(operator.itemgetter, prelude.itemgetter)


def _binary(op: Operator, ev: Evaluator, a: Value, b: Value, /) -> Value:
    return operators.binary(ev, op, a, b)


def _in_place(op: Operator, ev: Evaluator, a: Value, b: Value, /) -> Value:
    return operators.in_place(ev, op, a, b)


def _unary(op: type[ast.unaryop], ev: Evaluator, value: Value, /) -> Value:
    return operators.unary(ev, op, value)


def _compare(relation: Relation, ev: Evaluator, a: Value, b: Value, /) -> Value:
    return comparisons.compare(ev, relation, a, b)


for _op, _name in operators.NAMES.items():
    models(getattr(operator, f"__{_name}__"))(partial(_binary, _op))
    models(getattr(operator, f"__i{_name}__"))(partial(_in_place, _op))
for _sign, _name in operators.UNARY.items():
    models(getattr(operator, _name))(partial(_unary, _sign))
for _relation, (_name, _) in comparisons.METHODS.items():
    models(getattr(operator, _name))(partial(_compare, _relation))
models(operator.is_)(partial(_compare, ast.Is))
models(operator.is_not)(partial(_compare, ast.IsNot))
models(operator.getitem)(subscripts.get_item)
models(operator.setitem)(subscripts.set_item)
models(operator.delitem)(subscripts.delete_item)


@models(operator.contains)
def _contains(ev: Evaluator, container: Value, item: Value, /) -> Value:
    return comparisons.compare(ev, ast.In, item, container)


@models(operator.index)
def _index(ev: Evaluator, value: Integer, /) -> Value:
    return value


@models(operator.not_)
def _not(ev: Evaluator, value: Value, /) -> Value:
    return lowered(logic.negate(ev.truth(value)))


@models(bool)
def _bool(ev: Evaluator, value: Value = False, /) -> Value:
    return lowered(ev.truth(value))
