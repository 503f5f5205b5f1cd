"""Whether a mutant changes what the modules compute while they are imported."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator
from functools import cache
from types import FrameType, ModuleType

from ruleproof.declarations import sources
from ruleproof.declarations.sources import SPEC_PREFIX, modules_in
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.planting import Configuration, MutatedSpec, alias_of, original_text
from ruleproof.project.digests import Dependencies, NotDigestible
from ruleproof.project.loading.loader import Spec
from ruleproof.runtime.literals import write

_MOST_CALLS = 60


@cache
def imported(config: Configuration) -> tuple[dict[tuple[str, str], list[dict[str, object]]], str | None]:
    """Give the functions that the import runs, with some of their calls, and a digest of what it makes."""
    ran: dict[tuple[str, str], list[dict[str, object]]] = {}

    def note(frame: FrameType, event: str, argument: object) -> None:
        if event == "call":
            calls = ran.setdefault((frame.f_code.co_filename, frame.f_code.co_qualname), [])
            if len(calls) < _MOST_CALLS and str(frame.f_globals.get("__name__")).startswith(SPEC_PREFIX):
                calls.append(dict(frame.f_locals))

    sys.setprofile(note)
    try:
        spec = config.fresh()
    finally:
        sys.setprofile(None)
    return ran, _digest(spec)


def _digest(spec: Spec) -> str | None:
    values = [
        (name, value)
        for module in modules_in(spec.package)
        for name, value in vars(module).items()
        if not name.startswith("__") and not isinstance(value, ModuleType)
        if not name.startswith("_")
        or callable(value)  # The functions lead to the private values that they read.
    ]
    try:
        return Dependencies(spec.package).digest([values]).meaning
    except (NotDigestible, RecursionError):
        return None


def runs_at_import(config: Configuration, mutant: Mutant) -> bool:
    return mutant.is_in_a_table or (mutant.home.file, mutant.function) in imported(config)[0]


def calls_at_import(
    config: Configuration, mutant: Mutant, names: Collection[str]
) -> Iterator[dict[str, str]]:
    """The calls that the import makes are the likeliest to show why a module's value differs."""
    for call in imported(config)[0].get((mutant.home.file, mutant.function), ()):
        if call.keys() >= set(names):
            yield {name: write(call[name]) for name in names}


def keeps_module_values(config: Configuration, mutant: Mutant) -> bool:
    if not runs_at_import(config, mutant):
        return True
    if (wanted := imported(config)[1]) is None:
        return False
    spec = config.loaded(MutatedSpec(config.root, dict(config.overrides), mutant))
    file, text = alias_of(mutant.home.file), original_text(mutant)
    # With the original text in its place, the digest can differ only in the values that were computed.
    sources.remember(file, text, config.root)
    try:
        return _digest(spec) == wanted
    finally:
        sources.remember(file, mutant.applied_to(text), config.root)
