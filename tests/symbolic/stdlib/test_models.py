"""Every model in the registry agrees with CPython, and covers some call. A new one is tested unasked."""

import math
from typing import Annotated

import pytest

from ruleproof.symbolic.datamodel.indexes import as_index
from ruleproof.symbolic.operations import models
from ruleproof.symbolic.operations.parameters import only
from ruleproof.symbolic.state.values import Value, lowered

from . import compare
from .compare import Case, entries, exercise

CALLS = 50


@pytest.fixture
def problems_of(monkeypatch):
    def problems_of(function, run):
        monkeypatch.setattr(compare, "MOST_TRIES", 300)
        monkeypatch.setitem(models.FUNCTIONS, function, models.Declared(run))
        [entry] = (each for each in entries() if each.function is function)
        return exercise(entry, CALLS)[0]

    return problems_of


@pytest.mark.parametrize("entry", list(entries()), ids=lambda entry: entry.name)
def test_a_model_agrees_with_cpython(entry):
    problems, _ = exercise(entry, CALLS)
    assert not problems, "\n".join(problems[:3])


RARE = {
    "builtins.int": Case((), (("base", "1"),)),
    "builtins.min": Case(("2**63", "-1", "Level.LOW"), (("key", "None"),), seed=84548),
    "builtins.sorted": Case(("Call(generator, (1, 0, 2), LOG)",), (("key", "3"),)),
    "builtins.sum": Case(("'a'", "Word.A")),
    "dict.pop": Case(("{}", "[]")),
    "functools.lru_cache": Case(("plus",), then=("Level.LOW",)),
    "itertools.cycle": Case(("{1.0: 3}",), taken=2, disturbs=True, seed=351370),
    "itertools.zip_longest": Case(("[0]", "[1, 2]"), disturbs=True),
    "list.index": Case(("[1, 2]", "Unprintable()")),
    "list.sort": Case(("[0]",), (("reverse", "2**63"),)),
    "operator.imul": Case(("Level.HIGH", "(1, 2)")),
    "operator.itemgetter": Case(("slice(None)",), then=("abc.Callable",), seed=74230),
    "set.difference_update": Case(("{1}", "{1}", "7")),
    "set.intersection_update": Case(("{1, 2, 3}", "{True}"), seed=966736),
}


@pytest.mark.parametrize("name", RARE)
def test_a_call_that_only_a_long_search_draws_agrees(name):
    [entry] = (each for each in entries() if each.name == name)
    assert compare.compare(entry, RARE[name]) in ("refused", "returned", "rejected", "raised")


def test_a_model_that_covers_too_much_is_found(problems_of):
    def floor(ev, value: Value, /):
        return lowered(as_index(ev, value))

    problems = problems_of(math.floor, floor)
    assert problems and all("CPython" in each for each in problems)


def test_a_model_that_no_generated_call_reaches_is_found(problems_of):
    def length(ev, value: Annotated[Value, only(bytearray)], /):
        return 0

    [problem] = problems_of(bytearray, length)
    assert "no generated call is modelled" in problem


def test_a_parameter_must_declare_what_it_covers(problems_of):
    with pytest.raises(TypeError, match="value must declare"):
        problems_of(abs, lambda ev, value: value)
