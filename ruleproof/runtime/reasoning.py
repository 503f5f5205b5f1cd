"""The one port through which the runtime asks questions that only the layers above it can answer.

A spec's own code asks them, as when it goes through a type, so no caller could pass an answer down.
`ruleproof/__init__.py` connects the port, and so it works alike under the loader and in plain Python.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from ruleproof.declarations.functions import Declaration
    from ruleproof.declarations.types.model import Record, Type


class Candidates(NamedTuple):
    values: Sequence[Any]
    is_complete: bool
    """Whether no other value can meet the postconditions."""


class Reasoner(Protocol):
    def narrowed_fields(self, record: Record) -> dict[str, Type]:
        """The types of the fields, with the bounds that the record's invariants put on them."""

    def some_results(self, declaration: Declaration, known: Mapping[str, Any]) -> Candidates | None:
        """A few results of an implicit function for these arguments, or None if the solver cannot help."""


_connected: list[Reasoner] = []


def connect(implementation: Reasoner) -> None:
    _connected[:] = [implementation]


def reasoner() -> Reasoner:
    return _connected[0]
