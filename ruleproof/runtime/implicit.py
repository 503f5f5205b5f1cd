"""Candidates for the result of a function that has contracts and no body."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator, Mapping
from typing import Any

from ruleproof.declarations.functions import Declaration
from ruleproof.language.errors import RuleproofError
from ruleproof.language.logic import PICKER
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import read
from ruleproof.runtime.namesakes import tell_apart
from ruleproof.runtime.reasoning import Candidates, reasoner
from ruleproof.runtime.truncation import truncated

_MOST_TRIED = 2000
_REACH = 8


def candidates_for(declaration: Declaration, known: Mapping[str, Any]) -> Candidates:
    """The candidates have yet to be checked against the type and the postconditions."""
    expected = declaration.result_type
    tell_apart([expected])  # Results are told apart by their text.
    listed = listed_values(expected)
    is_large = listed is None or len(listed) > _MOST_TRIED
    found = reasoner().some_results(declaration, known) if is_large else None
    if found is None and listed is not None:
        found = Candidates(listed, True)
    elif found is None:
        arguments = [known[name] for name in declaration.signature.parameters]
        found = Candidates([*arguments, *(listed_values(truncated(expected, _REACH)) or ())], False)
    values = [*(() if found.values is listed else _preferred(declaration)), *found.values]
    return found._replace(values=copy.deepcopy(values) if expected.holds_mutable else values)


def _preferred(declaration: Declaration) -> Iterator[Any]:
    for text in getattr(PICKER.get(), "preferred", ()):
        with contextlib.suppress(RuleproofError):
            yield read(text, declaration.result_type)
