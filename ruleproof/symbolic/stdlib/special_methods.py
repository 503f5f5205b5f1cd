"""The special methods of the built-in collections, called by name as in `self.items.__len__()`."""

from __future__ import annotations

import operator
from collections import Counter, OrderedDict, defaultdict, deque
from functools import partial

from ruleproof.symbolic.operations.models import method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Value

_COLLECTIONS = (tuple, list, frozenset, set, dict, deque, defaultdict, OrderedDict, Counter)


def _alone(function: Value, ev: Evaluator, receiver: Value, /) -> Value:
    return ev.call(function, [receiver])


method("__iter__", *_COLLECTIONS)(partial(_alone, iter))
method("__len__", *_COLLECTIONS)(partial(_alone, len))


@method("__contains__", *_COLLECTIONS)
def _contains(ev: Evaluator, receiver: Value, item: Value, /) -> Value:
    return ev.call(operator.contains, [receiver, item])
