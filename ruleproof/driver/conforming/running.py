"""Checks one log against one machine, in a worker."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.driver.conforming.documents import Damaged, lines_of
from ruleproof.driver.conforming.entries import Entry, EntryReader
from ruleproof.driver.conforming.explaining import Explainer
from ruleproof.driver.conforming.findings import Conformance, Fit
from ruleproof.driver.conforming.following import Follower, TooManyStates
from ruleproof.driver.conforming.notation import Notation
from ruleproof.driver.conforming.steps import Stepper
from ruleproof.driver.source_map import source_maps
from ruleproof.driver.workers.isolation import import_timeout_for, isolated
from ruleproof.language.errors import NotExecutable, RuleproofError, suggestion
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading.constants import require_declared
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import Target
from ruleproof.symbolic.state.values import Refusal

_FRAMES = 5000
_MOST_SHOWN_STATES = 5
_MOST_SHOWN_CALLS = 20
_SECONDS_TO_EXPLAIN = 10


@dataclass(frozen=True)
class Request:
    target: Target
    constants: Mapping[str, object]
    log: str
    """The name of the log."""
    text: str
    most_states: int
    seconds: float
    ignored: Sequence[str] = ()


def conform_in_isolation(request: Request) -> Conformance:
    sys.setrecursionlimit(_FRAMES)
    return isolated(lambda: conformance(request), import_timeout_for(request.seconds))


def _machine(target: Target, constants: Mapping[str, object]) -> tuple[str, MachineClaim]:
    """The one that the target means, after its module. One that is meant to fail must be named."""
    spec = open_spec(target.root, constants)
    require_declared(constants, spec.constants_in(target.modules))
    claims = [(module, each) for module in target.modules for each in claims_of(spec.module(module)).values()]
    machines = [(module, each) for module, each in claims if isinstance(each, MachineClaim)]
    names = [each.name for _, each in machines]
    if not machines:
        raise RuleproofError(f"{target.text}: there is no machine to check a log against")
    if target.name is not None and target.name not in names:
        raise RuleproofError(
            f"{target.text}: no machine is named {target.name}. {suggestion(target.name, names)}"
        )
    wanted = [each for each in machines if target.name in (None, each[1].name)]
    wanted = [each for each in wanted if not each[1].meant_to_fail] or wanted
    if len(wanted) > 1:
        advice = f"name one, as in {target.text.partition('::')[0]}::{wanted[0][1].name}"
        raise RuleproofError(f"{target.text} has the machines {', '.join(names)}; {advice}")
    return wanted[0]


def _entries(request: Request, reader: EntryReader) -> list[Entry]:
    """The first is for the initial state, of which the log may say nothing."""
    try:
        entries = [reader.entry(each, not at) for at, each in enumerate(lines_of(request.text))]
    except Damaged as damage:
        raise RuleproofError(f"{request.log}:{damage.line}: {damage}") from None
    if not entries:
        raise RuleproofError(f"{request.log}: the log is empty")
    return entries if entries[0].calls is None else [Entry(0, None, None), *entries]


def conformance(request: Request) -> Conformance:
    target = request.target
    module, claim = _machine(target, request.constants)
    notation = Notation(source_maps([target], request.constants).get((target.root, module)))
    reader = EntryReader(claim, notation, request.ignored)
    entries, deadline = _entries(request, reader), Deadline(request.seconds)
    constants = open_spec(target.root, request.constants).constants(module)
    found = Conformance(notation.name(claim.name), request.log, Fit.UNKNOWN, constants)
    try:
        follower = Follower(stepper := Stepper(claim, deadline), notation, request.most_states)
    except Refusal as refusal:
        return replace(found, reason=str(refusal))
    misfit, reason = None, None
    try:
        for entry in entries:
            deadline.check()
            if not (follower.start if entry.calls is None else follower.follow)(entry):
                misfit = entry
                break
    except TooManyStates:
        reason = f"more than {request.most_states:,} states are possible; log more, or raise --max-states"
    except OutOfTime:
        reason = deadline.reason
    except (Refusal, NotExecutable) as refusal:
        reason = notation.placed(str(refusal))
    nodes, line = list(follower.possible), entry.line if misfit or reason else None
    if misfit is not None:
        explainer = Explainer(stepper, notation, nodes)
        stepper.deadline = Deadline(_SECONDS_TO_EXPLAIN)
        with contextlib.suppress(OutOfTime, Refusal, NotExecutable):
            nearest, nodes = explainer.nearest(misfit)
            found = replace(found, nearest=tuple(nearest))
            calls = explainer.possible_calls(_MOST_SHOWN_CALLS) if misfit.calls else ()
            found = replace(found, possible_calls=tuple(calls))
        reason = _why_not(misfit, follower)
    is_decided = misfit is not None and follower.cut is None
    notes = [f"{text} was not checked throughout: {why}" for text, why in stepper.unchecked.items()]
    notes += [f"keys that were passed over: {', '.join(reader.passed_over)}"] * bool(reader.passed_over)
    shown = [each.state for each in nodes[:_MOST_SHOWN_STATES]]
    return replace(
        found,
        verdict=Fit.MISFIT if is_decided else Fit.UNKNOWN if reason else Fit.FITS,
        steps=follower.steps,
        line=line,
        reason=reason,
        possible_states=len(nodes),
        states=tuple(map(notation.value, shown)),
        broken=tuple(sorted(follower.broken(line), key=lambda each: each.line)),
        notes=tuple(notes),
        vdm_fields=notation.fields(*shown),
    )


def _why_not(entry: Entry, follower: Follower) -> str:
    if follower.cut is not None:
        return f"no run that was tried fits, but {follower.cut}; a log that gives more would settle it"
    if entry.calls is None:
        return "a first line that has only a state gives the initial one, and no initial state is like it"
    if any(each.line == entry.line for each in follower.failed_calls.values()):
        return "the call is enabled, but it fails in the machine"
    if (
        not entry.names_operation
        and entry.state
        and any(each.meets(entry.state) for each in follower.possible)
    ):
        return "each line is one step, and no step of the machine leaves these fields as they are"
    return "no step of the machine fits this line"
