"""Reads annotations alike in every version of Python.

From 3.14, annotations are evaluated when they are first read, and that fails if one names something that is
not defined at run time. They are then read as text, as under `from __future__ import annotations`.
"""

from __future__ import annotations

import contextlib
import inspect
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

from ruleproof.language.errors import RuleproofError
from ruleproof.language.logic import PICKER

ANNOTATING = ("__annotate__", "__annotate_func__", "__annotations_cache__")
"""The attributes in which a class keeps the code of its annotations, and their values."""

LAZY_PARTS = ("__value__", "__bound__", "__constraints__", "__default__")
"""What an alias or a type variable stands for. In the syntax of 3.12, it too is evaluated when it is read."""


@contextlib.contextmanager
def without_picks(subject: object) -> Iterator[None]:
    """A type is read once, and nothing would try the other picks of a `choose` in it."""

    def refuse(values: object) -> NoReturn:
        raise RuleproofError(f"the type {subject} calls `choose`; give the pick a name at module level")

    token = PICKER.set(refuse)
    try:
        yield
    finally:
        PICKER.reset(token)


if sys.version_info >= (3, 14):
    import annotationlib

    def annotations_of(owner: Any) -> dict[str, Any]:
        try:
            with without_picks(owner):
                return annotationlib.get_annotations(owner)
        except Exception:
            return annotationlib.get_annotations(owner, format=annotationlib.Format.STRING)

    def signature_of(function: Any, *, follow_wrapped: bool = True) -> inspect.Signature:
        try:
            with without_picks(function):
                return inspect.signature(function, follow_wrapped=follow_wrapped)
        except Exception:
            as_text = annotationlib.Format.STRING
            return inspect.signature(function, follow_wrapped=follow_wrapped, annotation_format=as_text)

else:
    annotations_of, signature_of = inspect.get_annotations, inspect.signature


def pin_annotations(owner: object) -> None:
    """Evaluates them now if that is possible, so that a name which is bound again later changes no type."""
    with contextlib.suppress(Exception):
        getattr(owner, "__annotations__", None)


def is_unresolved(annotation: object) -> bool:
    """Whether this is an alias or a type variable whose meaning cannot be evaluated."""
    if type(annotation).__name__ not in ("TypeAliasType", "TypeVar"):
        return False
    try:
        with without_picks(annotation):
            for name in LAZY_PARTS:
                getattr(annotation, name, None)
    except Exception:
        return True
    return False
