"""What the type variables of a claim stand for. One with constraints is each of them in turn."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from ruleproof.declarations.types.model import Type, Variable
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, TooDeep
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.limits import Instantiation, Limits
from ruleproof.symbolic.state.values import Refusal

_MOST_INSTANTIATIONS = 16


class TypeVariables:
    def __init__(self, types: Iterable[Type]) -> None:
        parts = (part for each in types for part in each.walk())
        every = {each.annotation: each for each in parts if isinstance(each, Variable)}.values()
        self.parametric = [each for each in every if each.is_parametric]
        self.cuts: list[str] = []
        columns = [self._options(each) for each in every if each.constraints]
        self.instantiations: list[Instantiation] = list(
            itertools.islice(itertools.product(*columns), _MOST_INSTANTIATIONS + 1)
        )
        if len(self.instantiations) > _MOST_INSTANTIATIONS:
            del self.instantiations[-1]
            self.cuts.append(f"{_MOST_INSTANTIATIONS} of the choices for the type variables")

    def _options(self, variable: Variable) -> list[tuple[object, Type]]:
        """If no constraint is modelled, the first one stays, so that the layout says why."""
        modelled = list(filter(_is_modelled, variable.constraints)) or [variable.constraints[0]]
        self.cuts += [f"{variable} is not {each}" for each in variable.constraints if each not in modelled]
        return [(variable.annotation, each) for each in modelled]

    @property
    def premises(self) -> Iterator[str]:
        for each in self.parametric:
            yield f"== on {each} is an equivalence that agrees with hash"
            if each.is_ordered:
                yield f"<, <=, > and >= on {each} are one total order that agrees with =="


def _is_modelled(described: Type) -> bool:
    try:
        Layout(Purpose.PROBE, Limits()).shape(described, "")
    except Refusal:
        return False
    except (Empty, TooDeep):
        pass
    return True
