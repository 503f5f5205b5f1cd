"""Pairs a call's arguments with a signature's parameters, as a real call does."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from inspect import BoundArguments, Parameter, Signature
from typing import Any


def bound_to(signature: Signature, args: Iterable[Any], kwargs: Mapping[str, Any]) -> BoundArguments:
    """Raises TypeError. From Python 3.13, `Signature.bind` takes some positional-only names as keywords."""
    kinds = {name: each.kind for name, each in signature.parameters.items()} if kwargs else {}
    for name in kwargs if Parameter.VAR_KEYWORD not in kinds.values() else ():
        if kinds.get(name) is Parameter.POSITIONAL_ONLY:
            raise TypeError(f"{name!r} is positional only, but was passed as a keyword")
    return signature.bind(*args, **kwargs)
