"""Plants a fault in the toolkit, for the tests of the checks that should find it."""

import inspect
import pkgutil
import textwrap


def plant(name, right, wrong):
    """Edit a function's code in place, so that every reference to it has the fault."""
    function = inspect.unwrap(pkgutil.resolve_name(f"ruleproof.{name}"))
    source, made = textwrap.dedent(inspect.getsource(function)), {}
    assert source.count(right) == 1
    source = source[source.index("def ") :].replace(right, wrong)
    exec(f"from __future__ import annotations\n{source}", function.__globals__, made)
    function.__code__ = made[function.__name__].__code__
