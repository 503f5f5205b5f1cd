"""Which claims may depend on a `choose` that ran during an import.

The engines follow every pick inside a call, but a module's values reach them with the first pick already
made. A verdict holds for the other picks only where the claim is shown to be the same under them. For that
the module is imported once for each sequence of picks, and the claim must have one digest in all the copies.
A VDM-SL translation can spare this work, since it knows which values each definition uses.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator
from functools import cache

from ruleproof.budget import Deadline
from ruleproof.declarations.sources import SPEC_PREFIX, Place
from ruleproof.language.errors import RuleproofError
from ruleproof.language.logic import PICKED_AT_IMPORT
from ruleproof.project.claims.discovery import Claim, claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.digests import Dependencies, NotDigestible
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.loader import Spec
from ruleproof.project.references import is_installed
from ruleproof.runtime.choices import all_picks
from ruleproof.runtime.failures import short_place

MOST_COPIES = 256


def has_picked(spec: Spec) -> bool:
    return bool(_picked_in({spec.package, *spec.libraries}))


def why_loose(spec: Spec, module: str, name: str, deadline: Deadline) -> str | None:
    """Say why a verdict on the claim covers one pick only, or give None if it covers them all."""
    if outside := _picked_in(spec.libraries):  # A library is imported once, so no copy can pick otherwise.
        return _reason(outside[0])
    if not (own := _picked_in({spec.package})):
        return None
    if vdm_specs.is_vdm(module):
        subjects = vdm_specs.translated(spec.root, module, spec.overrides).translation.subjects
        value = subjects[name].loose_value if name in subjects else "a value"
        reason = value and f"{value} may be loose, and only one pick is covered"
    else:
        reason = _reason(f"{spec.package}.{module}" if f"{spec.package}.{module}" in own else own[0])
    return reason if reason and not _copies(spec, module).agree_on(name, deadline) else None


def why_loose_in_memory(modules: Iterable[str]) -> str | None:
    """Objects that these modules made cannot be made again, so any pick in the user's code counts."""
    tops = {each.partition(".")[0] for each in modules}
    users = (each for each in PICKED_AT_IMPORT if each in sys.modules and not is_installed(each))
    others = (each for each in users if each != "__main__" and not each.startswith(SPEC_PREFIX))
    return next(map(_reason, [*_picked_in(tops), *others]), None)


def _picked_in(packages: set[str]) -> list[str]:
    return [each for each in PICKED_AT_IMPORT if each.partition(".")[0] in packages]


def _reason(module: str) -> str:
    place = short_place(Place(*PICKED_AT_IMPORT[module]))
    return f"`choose` runs when the module is imported ({place}), and only one pick is covered"


def roots_of(claim: Claim) -> list[object]:
    """The objects from which all that a claim depends on can be reached."""
    if not isinstance(claim, FunctionClaim):
        return [claim.machine]
    tested = claim.for_tests or claim
    return [tested.function, tested.owner]


class _Copies:
    """A module under each sequence of picks. The copies are imported as they are needed."""

    def __init__(self, spec: Spec, module: str) -> None:
        self._spec, self._module = spec, module
        self._loaded: list[tuple[str, dict[str, Claim], Dependencies]] = []
        self._loading = self._load()
        self._is_whole = False

    def agree_on(self, name: str, deadline: Deadline) -> bool:
        digests = set()
        for at in range(MOST_COPIES + 1):
            if at == len(self._loaded) and not (deadline.left and next(self._loading, False)):
                return self._is_whole
            package, claims, dependencies = self._loaded[at]
            try:
                digests.add(name in claims and dependencies.digest(roots_of(claims[name])).meaning)
            except (NotDigestible, RecursionError):
                return False
            # A pick in another thread is not among those that the copies vary.
            if len(digests) > 1 or _picked_in({package}):
                break
        return False

    def _load(self) -> Iterator[bool]:
        spec = self._spec
        for picks in all_picks(most=MOST_COPIES + 1):
            copy = Spec(spec.root, spec.overrides, spec.checking)
            try:
                with picks:
                    claims = claims_of(copy.module(self._module))
            except RuleproofError:
                return
            if picks.is_partial or math.prod(count for _, count in picks.made) > MOST_COPIES:
                return
            # A pick that the original made and this import did not is not shown to be harmless.
            inner = (each.removeprefix(spec.package) for each in _picked_in({spec.package}))
            if not picks.made and any(copy.package + each in sys.modules for each in inner):
                return
            self._loaded.append((copy.package, claims, Dependencies(copy.package)))
            yield True
        self._is_whole = True


_copies = cache(_Copies)
