"""The states from which a walk may start.

A VDM-SL state without an equation in `init` has more of them than can be listed, and in the smallest
there is often nothing to do. So further ones are drawn, and those in which most can happen come first.
"""

from __future__ import annotations

import contextlib
import inspect
import itertools
from random import Random
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.types.model import Collection, Record, Type
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import fields_of, write
from ruleproof.runtime.truncation import truncated
from ruleproof.symbolic.obligations.calls import rows_in
from ruleproof.symbolic.state.values import Refusal
from ruleproof.web.explorer.evaluating import records_in
from ruleproof.web.explorer.notation import Notation

_DRAWS, _MOST_RANKED, _MOST_OFFERED = 1000, 80, 30
_MOST_CALLS, _MOST_ITEMS, _DEEPEST = 30, 3, 4


def _drawn(described: Type, model: list[Any], chance: Random, depth: int = 0) -> Any:
    """A small value, which may break an invariant. At times it is the `model`, a part of a known start."""
    if model and depth and chance.random() < 0.25:
        return model[0]
    if isinstance(described, Record) and depth < _DEEPEST:
        known = fields_of(model[0]) if model else {}
        return described.assemble(
            {
                name: _drawn(each, [known[name]] if name in known else [], chance, depth + 1)
                for name, each in described.fields.items()
            }
        )
    if isinstance(described, Collection) and depth < _DEEPEST:
        count, image = chance.randint(0, _MOST_ITEMS), described.value
        items = [_drawn(described.element, [], chance, depth + 1) for _ in range(count)]
        return described.kind(
            [(each, _drawn(image, [], chance, depth + 1)) for each in items] if image else items
        )
    return chance.choice(listed_values(truncated(described, 1)) or model)


def _require_initial(claim: MachineClaim, state: Any) -> None:
    """The translation of a state `S` has its `init` clause as the function `init_S`."""
    claim.check_state(state)
    definitions = inspect.unwrap(claim.operations[0].function).__globals__
    for record in records_in(state):
        if (accepts := definitions.get(f"init_{type(record).__name__}")) and not accepts(record):
            raise RuleproofError("`init` does not accept it")


def _is_possible(claim: MachineClaim, operation: Operation, state: Any) -> bool:
    try:
        rows = itertools.islice(rows_in(claim, operation, state)[0], _MOST_CALLS)
        return any(claim.is_enabled(state, operation, row) for row in rows)
    except (Exception, NotExecutable, Refusal):
        return False


@cache
def starts_of(claim: MachineClaim) -> dict[str, Any]:
    """The starts on offer, each under its text."""
    found = {write(each): each for each in claim.initials[: _MOST_OFFERED if claim.lacks_starts else None]}
    if not claim.lacks_starts:
        return found
    chance = Random(0)
    for _ in range(_DRAWS):
        if len(found) == _MOST_RANKED:
            break
        with contextlib.suppress(Exception, NotExecutable):
            _require_initial(
                claim, state := _drawn(claim.state_type, [chance.choice(claim.initials)], chance)
            )
            found[write(state)] = state
    counts = {
        text: sum(_is_possible(claim, each, found[text]) for each in claim.operations) for text in found
    }
    ranked = sorted(found, key=lambda text: (-counts[text], len(text)))
    return {
        text: found[text] for text in ([each for each in ranked if counts[each]] or ranked)[:_MOST_OFFERED]
    }


def own_start(claim: MachineClaim, text: str, notation: Notation) -> Any:
    """Reads a start that is not on offer, and refuses it with what it breaks."""
    if not claim.lacks_starts:
        raise RuleproofError("it is not an initial state")
    state = notation.read(text, claim.state_type)
    try:
        _require_initial(claim, state)
    except RuleproofError:
        raise
    except (Exception, NotExecutable) as error:
        raise RuleproofError(notation.failure(error)) from None
    return state
