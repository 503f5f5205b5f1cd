"""Monitored calls of the functions that have types and no contracts, which most calls of a spec are.

For these the rules come down to one test for each argument and one for the result. A call that passes
its tests needs nothing more. Any other is left to `rules`, which words the violation.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import ANYTHING
from ruleproof.runtime import rules
from ruleproof.runtime.conformance import Check, checker
from ruleproof.runtime.monitor import GENERATORS, MONITOR


@lru_cache(4096)
def _checks_of(declaration: Declaration) -> tuple[list[Check], Check] | None:
    """The tests of the arguments and of the result, if the rules demand no more of a call."""
    if declaration.is_constrained or declaration.is_public_method or declaration.positional is None:
        return None
    if declaration.depends_on_receiver:
        return None
    types = [declaration.parameter_types.get(name, ANYTHING) for name in declaration.positional]
    return list(map(checker, types)), checker(declaration.result_type)


def check_entry(declaration: Declaration, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Check | None:
    """Give the test of the result, if this is such a call and its arguments pass."""
    if kwargs or declaration.fault or MONITOR.on_call or not MONITOR.checks_types:
        return None
    try:
        if (checks := _checks_of(declaration)) is None:
            return None
        for check, argument in zip(checks[0], args, strict=True):
            if not check(argument):
                return None
    except Exception:  # The rules meet this again, and know what it means.
        return None
    return checks[1]


def check_exit(declaration: Declaration, args: Sequence[Any], check: Check, result: Any) -> Any:
    try:
        if type(result) not in GENERATORS and check(result):
            return result
    except Exception:  # The same goes here.
        pass
    return rules.check_exit(MONITOR, declaration, args, {}, result, False)
