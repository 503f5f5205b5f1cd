"""Python names for VDM-SL's. A name changes only where Python could not have it, or has it already."""

from __future__ import annotations

import keyword
import unicodedata
from collections.abc import Container, Hashable, Iterable

IMPORTS = {
    "": ("dataclasses", "math"),
    "collections.abc": ("Callable",),
    "dataclasses": ("dataclass", "replace"),
    "enum": ("Enum",),
    "fractions": ("Fraction",),
    "typing": ("Annotated", "Any", "Literal", "NoReturn"),
    "annotated_types": ("Interval", "MinLen"),
    "icontract": ("ensure", "invariant", "require"),
    "ruleproof": (
        *("Machine", "Map", "Nat", "Nat1"),
        *("choose", "constant", "decreases", "dinter", "dunion", "loop_invariant", "measure", "power"),
    ),
}

BOXED = "boxed_value"
"""The one field of the record that holds a value of an alias with `eq`. It is written as that value."""

RESERVED_ATTRIBUTES = (*keyword.kwlist, "self", "mro", BOXED)
RESERVED = {
    *keyword.kwlist,
    *(each for names in IMPORTS.values() for each in names),
    *("abs", "all", "any", "bool", "frozenset", "int", "isinstance", "len", "print", "range", "sorted"),
    *("tuple", "annotations", "vdm", "Quote", "state", "self", "OLD"),
}


def identifier(text: str) -> str:
    letters = []
    for letter in unicodedata.normalize("NFKC", text.replace("'", "_prime")):
        letters.append(letter if f"_{letter}".isidentifier() else "_")
    found = "".join(letters)
    # A leading underscore means something to classes and enums, and `ClassVar` to an annotation's reader.
    found = found.replace("ClassVar", "Class_Var")
    return found if found.isidentifier() and not found.startswith("_") else f"v{found}"


def unique(wanted: str, *taken: Container[str]) -> str:
    found, number = wanted, 0
    while any(found in each for each in taken):
        number += 1
        found = f"{wanted}_" if number == 1 else f"{wanted}_{number}"
    return found


class Names:
    """One namespace, in which each thing keeps the name that it is first given."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self.given: dict[Hashable, str] = {}
        self.titles: dict[str, str] = {}
        """What a message calls each of the names."""
        self._taken = set(reserved)

    def of(self, thing: Hashable, wanted: str, title: str | None = None) -> str:
        if thing not in self.given:
            self.given[thing] = unique(identifier(wanted), self._taken)
            self.titles[self.given[thing]] = title or wanted
            self._taken.add(self.given[thing])
        return self.given[thing]
