"""Runs a search natively, with more room each time a state outgrows it, or else in CPython."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ruleproof.engines.explore.interpreted import InterpretedSearch
from ruleproof.engines.explore.ledger import Ending, Ledger, Request
from ruleproof.engines.explore.native import MOST_STATES, GapReached, NativeSearch
from ruleproof.language.deadline import OutOfTime
from ruleproof.language.verdicts import Exploration, Verdict
from ruleproof.project.enumeration import is_finite
from ruleproof.project.findings import Finding
from ruleproof.project.machines import Goal
from ruleproof.project.sources import Place
from ruleproof.symbolic.flow import Gap
from ruleproof.symbolic.layout import Limits
from ruleproof.symbolic.transitions import OUTGROWN
from ruleproof.symbolic.values import Refusal

STATES_OF_AN_INFINITE_TYPE = 10_000_000
STATES_IN_CPYTHON = 100_000
_ROOM = [(8, 31), (16, 61), (32, 61), (64, 250)]
"""The lengths of collections and the bits of integers to try next, where their types set no bound."""

_MOST_UNROLLING = 128
_BY_OFFER = Gap("its moves have too many possible arguments to try each", Place("", 0))


@dataclass(frozen=True)
class Outcome:
    findings: dict[Goal, Finding]
    exploration: Exploration | None = None


def explore(request: Request) -> Outcome:
    try:
        for goal in (*request.steps, *request.goals):
            if goal.subject is not None and not (goal.form == "step" and request.is_by_offer):
                request.space(goal)
        found = _BY_OFFER if request.is_by_offer else _natively(request)
        why = None if isinstance(found, Ledger) else found.text
        ledger = found if isinstance(found, Ledger) else _in_cpython(request)
    except Refusal as refusal:
        return Outcome(
            dict.fromkeys(
                request.goals, Finding(Verdict.UNSUPPORTED, Gap(str(refusal), request.claim.place).text)
            )
        )
    except OutOfTime:
        return Outcome(dict.fromkeys(request.goals, Finding(Verdict.UNKNOWN, request.deadline.excuse)))
    is_complete = ledger.ending is Ending.COMPLETE and not request.cuts
    size = ledger.states, sum(ledger.fired.values()), ledger.depth
    exploration = Exploration(
        request.claim.name, {}, *size, is_complete, "python" if why else "native", ledger.fired, why
    )
    return Outcome(ledger.close(why and "searched in CPython, which assumes determinism"), exploration)


def _in_cpython(request: Request) -> Ledger:
    return InterpretedSearch(request, request.max_states or STATES_IN_CPYTHON).run()


def _natively(request: Request) -> Ledger | Gap:
    limits, room = Limits(), iter(_ROOM)
    most = request.max_states or (
        MOST_STATES if is_finite(request.claim.state_type) else STATES_OF_AN_INFINITE_TYPE
    )
    while True:
        try:
            return NativeSearch(request, limits, most).run()
        except Refusal as refusal:
            return Gap(str(refusal), request.claim.place)
        except RecursionError:
            return Gap("the code nests too deeply to be compiled", request.claim.place)
        except GapReached as reached:
            gap = reached.gap
        if gap is OUTGROWN:
            if (wider := next(room, None)) is None:
                return gap
            limits = replace(limits, length=wider[0], bits=wider[1])
        elif not gap.is_limit:
            return gap
        elif limits.unrolling < _MOST_UNROLLING:
            limits = replace(limits, unrolling=4 * limits.unrolling)
        else:
            return replace(gap, reason=f"a step needs more than {gap.reason}")
