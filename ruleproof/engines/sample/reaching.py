"""For a failure on an object that was put together from its fields, seeks calls that get there."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.declarations.contracts import contracts_of
from ruleproof.declarations.types.annotations import record_type
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.drawing.variations import Variations
from ruleproof.engines.sample.examples import examples_of
from ruleproof.engines.sample.growing import is_recursive
from ruleproof.engines.sample.guard import Guard, TooCostly
from ruleproof.engines.sample.guided.search import Effort, Search
from ruleproof.engines.sample.inputs import Inputs, real_inputs
from ruleproof.engines.sample.separating import excluding_invariant
from ruleproof.engines.sample.trials import Trial
from ruleproof.language.errors import NotExecutable
from ruleproof.project.changes import changed_fields
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.makers import made_objects, methods_of
from ruleproof.runtime.arguments import write_arguments
from ruleproof.runtime.literals import brief, fields_of
from ruleproof.symbolic.state.values import Refusal

_EFFORT = Effort(inputs=50, patience=300, lines=1_500_000)
_LINES_FOR_SHRINKING = 1_000_000
_SAMPLES, _LINES_PER_SAMPLE = 200, 20_000


class Reach(NamedTuple):
    calls: tuple[str, ...] = ()
    """They build arguments on which the claim fails, though perhaps not the same ones."""
    picks: tuple[str, ...] = ()
    remark: str | None = None
    is_possible: bool = True
    """Otherwise the failure is no counterexample, since what was not reached never changes or has links."""
    keeps_links: bool = False


def reach(claim: FunctionClaim, arguments: Mapping[str, Any], deadline: Deadline, seed: int) -> Reach:
    try:
        inputs = real_inputs(claim)
    except Refusal as refusal:
        return Reach(remark=f"no calls were sought that reach this state: {refusal}")
    trial, variations = Trial(inputs, deadline, Guard(deadline)), Variations(Random(seed), examples_of, {})
    guesses = inputs.rows_like([arguments])
    with contextlib.suppress(OutOfTime, NotExecutable):
        if any(map(trial.fails, guesses)) and trial.failing is not None:
            is_same = write_arguments(inputs.built(trial.failing)) == write_arguments(arguments)
            return _reached(trial.refutation(0 if is_same else _LINES_FOR_SHRINKING))
        for each in made_objects(arguments):
            variations.words.learn(list(getattr(each, "__dict__", {}).values()))
        Search(trial, variations).run(guesses, _EFFORT)
    if trial.failing is not None:
        return _reached(trial.refutation(_LINES_FOR_SHRINKING))
    return _not_reached(made_objects(arguments), _samples(inputs, variations, trial.guard))


def _reached(finding: Finding) -> Reach:
    return Reach(finding.calls, finding.picks)


def _samples(inputs: Inputs, variations: Variations, guard: Guard) -> list[Any]:
    """Objects that constructors and methods have given, whether or not the claim admits them."""
    found, types = [], inputs.types.values()
    with contextlib.suppress(OutOfTime):
        for at in range(_SAMPLES):
            with contextlib.suppress(Exception, TooCostly):
                row = tuple(variations.fresh(each, at % 12) for each in types)
                found += guard.briefly(lambda: made_objects(inputs.built(row)), _LINES_PER_SAMPLE)  # noqa: B023
    return found


def _with_sharing(instance: Any) -> str:
    """Two objects differ if one has the same part in two places, and the other has equal ones."""
    return write_arguments({"self": instance})["self"]


def _not_reached(objects: list[Any], samples: list[Any]) -> Reach:
    written = set(map(_with_sharing, samples))
    if not (strangers := [each for each in objects if _with_sharing(each) not in written]):
        return Reach()
    advice, keeps_links = "if none can, exclude it with an invariant", any(map(_keeps_links, strangers))
    refused = list(filter(_is_refused, strangers))
    for each in strangers:
        others = [other for other in samples if type(other) is type(each)]
        if (invariant := excluding_invariant(each, others, "self")) is not None:
            advice = (
                f"the invariant `{invariant}`, true of each {type(each).__name__} reached, would exclude it"
            )
            strangers = [each]
            break
    if refused or not any(changed_fields(type(each)) for each in strangers):
        stranger = brief((refused or strangers)[0])
        remark = f"it fails for {stranger}, but no call of the constructor was found that gives that"
        return Reach(remark=remark, is_possible=False)
    if keeps_links:
        remark = f"it fails for {brief(strangers[-1])}, which is valid, but no calls were found that reach it"
        return Reach(remark=f"{remark}; {advice}", is_possible=False, keeps_links=True)
    return Reach(remark=f"the state is valid, but no calls were found that reach it; {advice}")


def _is_refused(instance: Any) -> bool:
    """Whether a precondition of its constructor is false of the unchanging fields of the same names."""
    cls = type(instance)
    kept = {x.lstrip("_"): each for x, each in fields_of(instance).items() if x not in changed_fields(cls)}
    groups = contracts_of(cls.__init__).alternatives
    for condition in groups[0] if len(groups) == 1 else ():
        with contextlib.suppress(Exception):
            if not condition.function(**{name: kept[name] for name in condition.parameters}):
                return True
    return False


def _keeps_links(instance: object) -> bool:
    """Whether its methods keep up a linked structure. Few invariants say all that holds of one."""
    parts = record_type(cls := type(instance)).walk()
    return bool(methods_of(cls)) and any(each.is_mutable and is_recursive(each) for each in parts)
