"""One case of a claim: a part of its inputs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ruleproof.language.theorems import Split
from ruleproof.logic import Domain
from ruleproof.symbolic.state.limits import Instantiation
from ruleproof.symbolic.state.values import Value


@dataclass(frozen=True)
class Guard:
    """A function of the parameters has one value or, with `is_rest`, none of the listed ones."""

    function: Split
    values: tuple[Value, ...]
    is_rest: bool = False


@dataclass(frozen=True)
class Case:
    """A part of the inputs. The cases of a split cover all of them by construction."""

    fixed: Mapping[str, Value] = field(default_factory=dict)
    domains: Mapping[str, Domain] = field(default_factory=dict)
    """Narrower domains than the types give, by the variable's name."""
    guards: tuple[Guard, ...] = ()
    shared: frozenset[frozenset[str]] = frozenset()
    """The groups of places that hold one object. `Obligations` goes through these by itself."""
    instantiation: Instantiation = ()
    """And through these too."""
