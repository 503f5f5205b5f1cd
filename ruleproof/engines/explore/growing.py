"""Compiles a machine again, with more room, each time that its states turn out not to fit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ruleproof.budget import SECOND, OutOfBudget
from ruleproof.engines.explore.alerts import Unreliable
from ruleproof.engines.explore.compiler import CompiledMachine
from ruleproof.engines.explore.request import Request
from ruleproof.runtime.enumeration import is_finite
from ruleproof.symbolic.obligations.calls import NotDrawn
from ruleproof.symbolic.obligations.moves import Unmodelled
from ruleproof.symbolic.state.events import Outgrown, UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal

T = TypeVar("T")
_MOST_UNROLLING = 128
_STEPS_FOR_AN_INFINITE_TYPE = 20 * SECOND
"""What compiling may cost. Each earlier attempt counts against it by half."""


def natively(request: Request, use: Callable[[CompiledMachine], T]) -> T | UnmodelledPath:
    """What `use` gives once it no longer raises `Unmodelled`, or why the machine cannot be compiled.

    Raises `NotDrawn`.
    """
    limits, place = Limits(), request.claim.place
    state, spent = request.claim.state_type, 0
    is_limited = not (request.is_native_only or state.is_scalar or is_finite(state))
    while True:
        # Code for every small state may be far more than the runs need, and CPython is then quicker.
        left = _STEPS_FOR_AN_INFINITE_TYPE * request.budget.effort - spent / 2
        budget = request.budget.part(left) if is_limited else request.budget
        try:
            machine = CompiledMachine(request, limits, budget)
            spent += budget.spent
            return use(machine)
        except Refusal as refusal:
            return UnmodelledPath(str(refusal), place)
        except OutOfBudget:
            return UnmodelledPath("compiling it takes too long; --effort gives it more", place)
        except RecursionError:
            return UnmodelledPath("the code nests too deeply to be compiled", place)
        except Unmodelled as reached:
            paths = reached.paths
        growing = {
            each.part
            for each in paths
            if isinstance(each, Outgrown) and limits.growth.count(each.part) < each.most
        }
        if growing:
            limits = replace(limits, growth=(*limits.growth, *sorted(growing)))
        elif isinstance(path := paths[0], Unreliable) and path.operation is not None:
            raise NotDrawn(path.operation, path.reason)
        elif isinstance(path, Outgrown) or not path.is_limit:
            return path
        elif limits.unrolling < _MOST_UNROLLING:
            limits = replace(limits, unrolling=4 * limits.unrolling)
        else:
            return replace(path, reason=f"a step needs more than {path.reason}")
