"""The contracts of a nested function exist only while the outer one runs, so they are tested through it."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import Place
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.effects import may_have_effects
from ruleproof.runtime.failures import place_of_failure
from ruleproof.runtime.monitor import MONITOR


@dataclass(frozen=True, eq=False, kw_only=True)
class Through(FunctionClaim):
    """A claim about the outer function, for which only a breach of the inner contracts is a failure."""

    inner: str
    lines: Sequence[Place]
    """Those of the inner contracts."""

    def admits(self, arguments: Mapping[str, Any]) -> bool:
        with contextlib.suppress(Exception):
            return super().admits(arguments)
        return False

    def run(self, arguments: Mapping[str, Any]) -> bool:
        """Tell whether the inner function ran."""
        calls: list[Declaration] = []
        MONITOR.on_call = calls.append
        try:
            super().run(arguments)
        except Exception as error:
            if place_of_failure(error) in self.lines:  # A contract that raises is broken too.
                raise
        finally:
            MONITOR.on_call = None
        return any(each.name == self.inner and bool(each.contracts) for each in calls)

    def is_telling(self, result: object) -> bool:
        return bool(result)


def through_the_outer(module: ModuleType, subject: str, lines: Sequence[Place]) -> Through | None:
    """None if the outer function has no claim, and cannot safely be run without one."""
    path, _, inner = subject.rpartition(".")
    outer = claims_of(module).get(path)
    if outer is None and inspect.isfunction(function := vars(module).get(path)):
        outer = None if may_have_effects([function]) else FunctionClaim(path, function)
    if not isinstance(outer, FunctionClaim) or outer.why_untyped is not None:
        return None
    return Through(
        outer.subject, outer.function, outer.owner, outer.is_class_method, inner=inner, lines=lines
    )
