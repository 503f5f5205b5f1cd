"""Names and values as the explorer shows and reads them: in Python, or in VDM-SL for a spec in that."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ruleproof.declarations.types.model import Type
from ruleproof.driver.conforming import notation
from ruleproof.driver.counterexamples.drawing import move_text
from ruleproof.driver.source_map import SourceMap
from ruleproof.driver.tasks import Address
from ruleproof.language.games import Action
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading.vdm_specs import is_vdm, translated
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import read


class Notation(notation.Notation):
    def __init__(self, source_map: SourceMap | None = None, definitions: Iterable[object] = ()) -> None:
        super().__init__(source_map)
        self._definitions = list(definitions)

    def move(self, claim: MachineClaim, state: Any, action: Action) -> str:
        if self.is_vdm:
            return self.call(claim.operation_of(action), action.arguments)
        return move_text(claim, state, action)

    def failure(self, error: BaseException) -> str:
        return self.placed(describe(error))

    def rewritten(self, python: str) -> str:
        """Takes the text of a value, as a saved file has it."""
        return self._map.value(python) if self._map else python

    def read(self, text: str, expected: Type) -> Any:
        if not self.is_vdm:
            return read(text, expected)
        from ruleproof.web.explorer.vdm_literals import read_vdm  # It brings in the parser.

        return read_vdm(text, expected, self._definitions)


PYTHON = Notation()


def notation_of(address: Address) -> Notation:
    if not is_vdm(module := address.claim.module):
        return PYTHON
    source_map = SourceMap(translated(address.root, module, address.overrides))
    return Notation(source_map, vars(address.spec.module(module)).values())
