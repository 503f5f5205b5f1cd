"""Symmetry reduction, after Ip and Dill: the search stores one state for all the renamings of each.

A successor is renamed to the least state that some swaps of neighboring values lead to. Where each part of a
state belongs to one value, swapping for as long as that makes it less sorts the parts, and so finds the least
of all. Where parts relate several values, every permutation is tried, if those are few. Otherwise two
renamings of a state may both be stored, which costs room and changes no verdict.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ruleproof.budget import SECOND, OutOfBudget
from ruleproof.declarations.sources import place_of
from ruleproof.declarations.types.model import Collection, Type, Union
from ruleproof.engines.explore.lowering import WORD, literal
from ruleproof.engines.explore.packing import Packing
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.state_functions import StateFunction
from ruleproof.engines.explore.writer import Unit, Writer
from ruleproof.logic import FALSE, TRUE, Term
from ruleproof.project.claims.subjects import OverState, OverStep
from ruleproof.runtime.enumeration import Values
from ruleproof.runtime.failures import short_place
from ruleproof.runtime.literals import brief
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.arguments import argument_space
from ruleproof.symbolic.obligations.equivariance import Doubt, Equivariance
from ruleproof.symbolic.obligations.renaming import Renaming, holds_symmetric, is_symmetric, symmetric_sets
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.values import Refusal

MOST_SWAPS = 1 << 16
"""The renaming of one state stops after so many."""

_MOST_PERMUTATIONS = 120
_STEPS_FOR_THE_CHECK = 60 * SECOND


class Asymmetric(Exception):
    """The symmetry is not shown to be sound, for this reason."""


def sets_to_rename(request: Request) -> list[Values]:
    """Raises `Asymmetric` if the goals need to tell the renamings of a state apart."""
    claim = request.claim
    if not request.is_symmetric or request.keeps_graph:
        return []
    if not (sets := symmetric_sets([claim.state_type])):
        types = (each for operation in claim.operations for each in operation.parameters.values())
        if any(map(holds_symmetric, [claim.state_type, *types])):
            raise Asymmetric("the state's type has no symmetric type with several values in it")
        return []
    if request.is_drawn:
        raise Asymmetric("the graph is drawn")
    for goal in request.goals:
        is_about_each = goal.form == "reachable" and any(
            map(holds_symmetric, goal.functions[0].parameters.values())
        )
        if goal.is_liveness or goal.form == "refines" or is_about_each:
            raise Asymmetric(f"it is not sound for {goal.claim}")
    return sets


def in_words(sets: list[Values]) -> str:
    shown = (
        [*map(brief, each[:2]), "…", brief(each[-1])] if len(each) > 3 else map(brief, each) for each in sets
    )
    return "states are counted up to the renaming of " + " and of ".join(
        f"{{{', '.join(each)}}}" for each in shown
    )


def require_equivariance(system: Equivariance, request: Request, sets: list[Values]) -> set[OverState]:
    """Give the functions that treat all renamings alike unless they fail on one, as `any` may do on a list.

    That happens in states which are never reached, as a rule. The search must then make sure of it.
    """
    from ruleproof.solvers.queries import Undecided
    from ruleproof.solvers.solver import satisfy

    budget, uneven = request.budget.part(_STEPS_FOR_THE_CHECK * request.budget.effort), set[OverState]()
    system.charge_to(budget)

    def is_possible(condition: Term) -> bool:
        return condition is TRUE or (condition is not FALSE and satisfy(condition, budget) is not None)

    try:
        for renaming in (each for values in sets for each in Renaming.generators(values)):
            for subject, doubt in _doubts(system, request, renaming):
                if not all(map(is_possible, doubt.conditions)):
                    continue
                is_of_successors = isinstance(subject, OverStep) or subject is request.constraint
                if not (subject and doubt.is_about_failing and _are_few(sets)) or is_of_successors:
                    place = (
                        f" ({short_place(place_of(subject.function))})"
                        if subject and not doubt.text.endswith(")")
                        else ""
                    )
                    raise Asymmetric(doubt.text + place)
                uneven.add(subject)
    except Refusal as refusal:
        raise Asymmetric(f"it cannot be checked: {refusal}") from None
    except (OutOfBudget, Undecided):
        raise Asymmetric("it was not shown to be sound with this effort; --effort gives it more") from None
    return uneven


def _are_few(sets: list[Values]) -> bool:
    return math.prod(math.factorial(len(each)) for each in sets) <= _MOST_PERMUTATIONS


def _doubts(
    system: Equivariance, request: Request, renaming: Renaming
) -> Iterator[tuple[OverState | None, Doubt]]:
    claim = request.claim
    yield from ((None, each) for each in system.closure(renaming))
    for step, operation in zip(claim.steps, claim.operations, strict=True):
        if any(source.is_rows for source in request.calls(step).sources):
            raise Refusal("its moves come from moves=")
        yield from (
            (operation, each) for each in system.of_operation(operation, request.space(step), renaming)
        )
    goals = request.of_form("always", "reachable", "each_step", "deadlock")
    for subject in filter(None, [request.constraint, *(goal.subject for goal in goals)]):
        yield from (
            (subject, each) for each in system.of_predicate(subject, argument_space(claim, subject), renaming)
        )


def compile_renaming(unit: Unit, system: Transitions, packing: Packing, sets: list[Values]) -> None:
    """`@swap(state, into, number)` makes one swap. `@least(state, log, control)` renames a state in place.

    That gives the count of the swaps which lead there, and writes their numbers to the log, if there is one.
    """
    swaps = [Renaming.swap(values, at) for values in sets for at in range(len(values) - 1)]
    _compile_swaps(unit, system, packing, swaps)
    _compile_order(unit, packing)
    writer = Writer(unit, "least", {})
    if _are_few(sets) and (unit.pools.has_parts or _relates_values(system.claim.state_type)):
        _try_each(writer, packing, _tour([len(each) for each in sets]))
    else:
        _sort(writer, packing, len(swaps))


def compile_orbit(unit: Unit, packing: Packing, sets: list[Values], check: str) -> None:
    """`@orbit` calls the check on each of the other renamings of a state."""
    writer, tour = Writer(unit, "orbit", {}), _tour([len(each) for each in sets])
    with _touring(writer, packing, tour) as (renamed, _, _):
        writer.call(check, renamed)
    writer.finish(0)


def _compile_swaps(unit: Unit, system: Transitions, packing: Packing, swaps: list[Renaming]) -> None:
    def row(swap: Renaming, ev: Evaluation) -> list[Term]:
        return [TRUE, *system.stored(swap.of(ev, system.state, system.claim.state_type))]

    function = StateFunction(unit.module, unit.pools, {"%state": packing})
    labels = [function.label() for _ in swaps]
    cases = " ".join(f"i64 {at}, label %{label}" for at, label in enumerate(labels))
    function.lines.append(f"switch i64 %number, label %{labels[0]} [{cases}]")
    for swap, label in zip(swaps, labels, strict=True):
        function.start(label)
        with function.region():  # The check of the symmetry has shown that this never fails.
            function.write_state(system.run(TRUE, partial(row, swap))[1], "%into")
        function.lines.append("ret i64 0")
    function.finish("i64 @swap(ptr noalias %state, ptr noalias %into, i64 %number)")


def _compile_order(unit: Unit, packing: Packing) -> None:
    """`@precedes` compares two states as long numbers, with a handle's header in the place of the handle."""
    function = StateFunction(unit.module, unit.pools, {})
    handles = [field for each, field in packing.fields.items() if each in unit.pools.handles]
    words = [[function.load(function.cell(each, at)) for each in ("%a", "%b")] for at in range(packing.words)]

    def decide_by(a: str, b: str) -> None:
        function.unless(function.emit(f"icmp ne i64 {a}, {b}"), same := function.label())
        function.lines.append(f"ret i1 {function.emit(f'icmp ult i64 {a}, {b}')}")
        function.start(same)

    for at in reversed(range(packing.words)):
        mask = sum((1 << bits) - 1 << start % WORD for start, bits in handles if start // WORD == at)
        decide_by(*(function.emit(f"and i64 {each}, {literal(~mask, WORD)}") for each in words[at]))
    for start, bits in handles:
        decide_by(
            *(
                function.header(function.bit_field(each, start % WORD, bits, WORD))
                for each in words[start // WORD]
            )
        )
    function.lines.append("ret i1 false")
    function.finish("internal i1 @precedes(ptr %a, ptr %b)")


def _copy(writer: Writer, packing: Packing, source: str, target: str) -> None:
    function = writer.function
    for at in range(packing.words):
        function.store(function.cell(target, at), function.load(function.cell(source, at)))


def _log(writer: Writer, position: str, swap: str) -> None:
    function, end = writer.function, writer.function.label()
    function.unless(function.emit("icmp ne ptr %buffer, null"), end)
    function.store(function.cell("%buffer", position), swap)
    function.fall_into(end)


def _sort(writer: Writer, packing: Packing, count: int) -> None:
    """An insertion sort: after a swap that makes the state less, it goes back by one."""
    function = writer.function
    swapped, place = function.slot(f"[{packing.words} x i64]"), function.slot("i64")
    head, onward, done = function.label(), function.label(), function.label()
    function.store(place, 0)
    function.fall_into(head)
    at, made = function.load(place), writer.count
    function.unless(function.emit(f"icmp slt i64 {at}, {count}"), done)
    function.unless(function.emit(f"icmp slt i64 {made}, {MOST_SWAPS}"), done)
    function.emit(f"call i64 @swap(ptr %state, ptr {swapped}, i64 {at})")
    function.unless(function.emit(f"call i1 @precedes(ptr {swapped}, ptr %state)"), onward)
    _copy(writer, packing, swapped, "%state")
    _log(writer, made, at)
    writer.count = function.emit(f"add i64 {made}, 1")
    function.unless(function.emit(f"icmp sgt i64 {at}, 0"), onward)
    function.store(place, function.emit(f"sub i64 {at}, 1"))
    function.jump(head)
    function.start(onward)
    function.store(place, function.emit(f"add i64 {at}, 1"))
    function.jump(head)
    function.start(done)
    writer.finish(writer.count)


@contextmanager
def _touring(writer: Writer, packing: Packing, tour: list[int]) -> Iterator[tuple[str, str, str]]:
    """A loop over the renamings of the state. It yields each, its place in the tour, and its last swap."""
    function, table = writer.function, writer.unit.module.table(WORD, tuple(tour))
    current, swapped = (function.slot(f"[{packing.words} x i64]") for _ in range(2))
    _copy(writer, packing, "%state", current)
    with function.counting(len(tour), function.label()) as (at, _):
        swap = function.load(function.cell(table, at))
        function.emit(f"call i64 @swap(ptr {current}, ptr {swapped}, i64 {swap})")
        _copy(writer, packing, swapped, current)
        yield current, at, swap


def _try_each(writer: Writer, packing: Packing, tour: list[int]) -> None:
    function, onward = writer.function, writer.function.label()
    with _touring(writer, packing, tour) as (renamed, at, swap):
        _log(writer, at, swap)
        function.unless(function.emit(f"call i1 @precedes(ptr {renamed}, ptr %state)"), onward)
        _copy(writer, packing, renamed, "%state")
        writer.count = function.emit(f"add i64 {at}, 1")
        function.fall_into(onward)
    writer.finish(writer.count)


def _tour(sizes: list[int]) -> list[int]:
    """Swaps that lead through every permutation of sets of these sizes, each once."""
    tour: list[int] = []
    for at, size in enumerate(sizes):
        first = sum(sizes[:at]) - at
        tour = [*tour, *(each for swap in _plain_changes(size) for each in (first + swap, *tour))]
    return tour


def _plain_changes(size: int) -> list[int]:
    """The order of Steinhaus, Johnson and Trotter: the last value sweeps to and fro between other swaps."""
    if size < 2:
        return []
    sweeps = list(reversed(range(size - 1))), list(range(size - 1))
    found = list(sweeps[0])
    for at, swap in enumerate(_plain_changes(size - 1)):
        found += [swap + (at % 2 == 0), *sweeps[at % 2 == 0]]
    return found


def _relates_values(state: Type) -> bool:
    """Whether one entry of some set or mapping can mention two symmetric values."""

    def mentions(described: Type, inside: tuple[Type, ...] = ()) -> int:
        if described in inside:
            return 2
        parts = [mentions(each, (*inside, described)) for each in described.parts()]
        return max(parts) if isinstance(described, Union) else sum(parts) + is_symmetric(described)

    return any(isinstance(each, Collection) and mentions(each) > 1 for each in state.walk())
