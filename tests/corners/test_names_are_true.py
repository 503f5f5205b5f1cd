"""The corner specs' names are the expected verdicts, so CPython must agree with each of them."""

import inspect
import pkgutil
from collections import Counter
from importlib import import_module

import pytest

from tests.corners import specs
from tests.corners.brute_force import inputs, meets_preconditions, settle

MODULES = [import_module(f"{specs.__name__}.{found.name}") for found in pkgutil.iter_modules(specs.__path__)]
SPECS = [
    function
    for module in MODULES
    for _, function in inspect.getmembers(module, inspect.isfunction)
    if hasattr(function, "__postconditions__")
]

each_spec = pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.__name__)


def prefix(spec):
    return spec.__name__.partition("_")[0]


@each_spec
def test_name_agrees_with_brute_force(spec):
    failing = settle(spec)
    assert prefix(spec) == ("holds" if failing is None else "fails"), failing


@each_spec
def test_some_input_meets_the_preconditions(spec):
    assert any(meets_preconditions(spec, arguments) for arguments in inputs(spec))


def test_half_hold_and_half_fail():
    assert Counter(map(prefix, SPECS)) == {"holds": 40, "fails": 40}


def test_names_are_unique_across_files():
    assert len({spec.__name__ for spec in SPECS}) == len(SPECS)
