"""Runs a search in native code, or else in CPython, and gives a finding for each goal."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

from ruleproof import evidence
from ruleproof.declarations.sources import Place
from ruleproof.engines.explore.compiler import CompiledMachine
from ruleproof.engines.explore.graph import Graph
from ruleproof.engines.explore.growing import natively
from ruleproof.engines.explore.interpreted import InterpretedSearch
from ruleproof.engines.explore.kernels.edges import NOWHERE
from ruleproof.engines.explore.native import NativeSearch
from ruleproof.engines.explore.request import EXHAUSTION, Request
from ruleproof.engines.explore.results import ACCEPTS_ALL, Results
from ruleproof.engines.explore.starts import check_starts
from ruleproof.engines.explore.store import MOST_STATES
from ruleproof.engines.explore.symmetry import Asymmetric, sets_to_rename
from ruleproof.engines.findings import Finding
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime.enumeration import is_finite
from ruleproof.runtime.literals import speaks_vdm, write
from ruleproof.symbolic.obligations.calls import NotDrawn
from ruleproof.symbolic.obligations.outside_state import why_not_self_contained
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import MOST_DRAWN_STATES, Diagram, Exploration, Verdict

STATES_OF_AN_INFINITE_TYPE = 10_000_000
STATES_IN_CPYTHON = 100_000
_TOO_MANY_MOVES = UnmodelledPath("its moves have too many possible arguments to try each", Place("", 0))

Searched = NativeSearch | InterpretedSearch


@dataclass(frozen=True)
class Outcome:
    findings: dict[Goal, Finding]
    exploration: Exploration | None = None


@contextlib.contextmanager
def searched(request: Request) -> Iterator[Searched]:
    """Raises `Refusal`, and the exceptions in `EXHAUSTION` if they come before the search has begun."""
    found = None
    while found is None:
        try:
            found = _search(request)
        except NotDrawn as problem:
            request = replace(request, undrawn={**request.undrawn, problem.operation: str(problem)})
        except Asymmetric as problem:
            request = replace(request, is_symmetric=False, why_asymmetric=str(problem))
    if not isinstance(found, NativeSearch):
        yield found
        return
    evidence.note("search", found)
    with contextlib.closing(found.states):
        yield found


def _search(request: Request) -> Searched:
    for goal in (*request.claim.steps, *request.goals):
        if goal.subject is not None and not (goal.form == "step" and request.uses_offered_moves):
            _require_arguments(request, goal)
    found = _TOO_MANY_MOVES if request.uses_offered_moves else natively(request, _native_search)
    if not isinstance(found, UnmodelledPath):
        return found
    if sets_to_rename(request):  # Without it, the order of a dict may be known.
        raise Asymmetric(found.text)
    if request.is_native_only:
        raise Refusal(found.text)
    search = InterpretedSearch(request, request.max_states or STATES_IN_CPYTHON, found.text)
    search.run()
    return search


def _require_arguments(request: Request, goal: Goal) -> None:
    try:
        request.space(goal)
    except Refusal as refusal:
        if goal.subject not in request.undrawn:
            raise
        why = request.undrawn[cast(Operation, goal.subject)]
        raise Refusal(f"{refusal}; its arguments are not drawn from the state, because {why}") from None


def _native_search(machine: CompiledMachine) -> NativeSearch:
    request = machine.request
    most = MOST_STATES if is_finite(request.claim.state_type) else STATES_OF_AN_INFINITE_TYPE
    search = NativeSearch(machine, request.max_states or most)
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(search.states.close)
        search.run()
        on_failure.pop_all()
    return search


def explore(request: Request) -> Outcome:
    if not request.initials:
        return _without_starts(request)
    refused = {}
    for goal in (each for each in request.goals if each.is_liveness or each.form == "refines"):
        try:
            request.space(goal) if goal.is_liveness else request.cuts_in_abstract(goal)
        except Refusal as refusal:
            refused[goal] = Finding(Verdict.UNSUPPORTED, UnmodelledPath(str(refusal), goal.place).text)
    request = replace(request, goals=[goal for goal in request.goals if goal not in refused])
    try:
        with searched(request) as done:
            outcome = _outcome(done)
        return replace(outcome, findings=outcome.findings | refused)
    except (Refusal, NotExecutable) as refusal:
        finding = Finding(Verdict.UNSUPPORTED, UnmodelledPath(str(refusal), request.claim.place).text)
    except EXHAUSTION as error:
        finding = Finding(Verdict.UNKNOWN, request.why_exhausted(error))
    return Outcome(dict.fromkeys(request.goals, finding) | refused)


def _without_starts(request: Request) -> Outcome:
    check_starts(results := Results(request))
    vacuous = Finding(Verdict.VACUOUS, "no initial state is within the constraint")
    return Outcome({goal: results.findings.get(goal, vacuous) for goal in request.goals})


def _outcome(done: Searched) -> Outcome:
    results, request, why = done.results, done.request, done.results.why_not_compiled
    size = results.states, sum(results.fired.values()), results.depth
    reason = None if results.has_compiled_steps else why
    backend = "python" if reason else "native"
    exploration = Exploration(
        request.claim.name, {}, *size, not results.is_partial, backend, results.fired, reason
    )
    notes = [
        f"the arguments of {each.name} are not drawn from the state: {why}"
        for each, why in request.undrawn.items()
    ]
    notes += [f"symmetry is not used: {request.why_asymmetric}"] * bool(request.why_asymmetric)
    if request.cuts and not (request.uses_offered_moves or request.undrawn):
        member = "`in set`" if speaks_vdm() else "`in`"
        notes.append(
            f"to try every argument, bound its type or require that it is {member} a part of the state"
        )
    notes += [ACCEPTS_ALL] * (request.claim.deadlock is None and not speaks_vdm())
    exploration = replace(exploration, notes=(*results.notes, *notes))
    if results.has_graph:
        _decide_liveness(done)
        if request.is_drawn and results.states <= MOST_DRAWN_STATES:
            exploration = replace(exploration, diagram=_diagram(done.graph))
    findings = {goal: each.assuming(_assumed(done, goal)) for goal, each in results.close().items()}
    if why and (outside := why_not_self_contained(request.claim.machine)):
        tested = Finding(Verdict.TESTED, f"searched in CPython, but {outside}")
        findings |= {goal: tested for goal, each in findings.items() if each.verdict is Verdict.BOUNDED}
    return Outcome(findings, exploration)


def _assumed(done: Searched, goal: Goal) -> frozenset[str]:
    if isinstance(done, NativeSearch):
        return done.machine.assumes(goal)
    return frozenset({"the code is deterministic, apart from its free choices"})


def _decide_liveness(done: Searched) -> None:
    results, request = done.results, done.request
    goals = [goal for goal in request.goals if goal.is_liveness and goal not in results.findings]
    if not goals or results.has_failed_step or results.has_skipped_a_step:  # The graph lacks such a step.
        return
    from ruleproof.engines.explore.liveness import Liveness

    try:
        liveness = Liveness(done.graph, results)
        while goals:
            if (finding := liveness.finding(goals[0])) is not None:
                results.findings[goals[0]] = finding
            goals.pop(0)
    except EXHAUSTION as error:
        reason = request.why_exhausted(error, results.states if isinstance(error, MemoryError) else None)
        results.findings |= dict.fromkeys(goals, Finding(Verdict.UNKNOWN, f"looking for cycles: {reason}"))


def _diagram(graph: Graph) -> Diagram:
    claim, edges = graph.request.claim, graph.whole()

    def label(move: int) -> str:
        action = graph.action(move)
        return f"{claim.operation_of(action).name}({', '.join(map(write, action.arguments))})"

    pairs = ((state, edge) for state in range(graph.count) for edge in edges.of(state))
    arrows = ((state, label(edges.moves[edge]), edges.targets[edge]) for state, edge in pairs)
    return Diagram(
        tuple(write(graph.state(number)) for number in range(graph.count)),
        graph.starts,
        tuple((state, move, None if target == NOWHERE else target) for state, move, target in arrows),
    )
