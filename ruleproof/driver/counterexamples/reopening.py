"""Reads a counterexample file, and runs it against the spec as it is now."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ruleproof.declarations.types.model import Type
from ruleproof.driver.counterexamples.replay import (
    Failure,
    NotReplayed,
    NotReproduced,
    replay_call,
    replay_run,
)
from ruleproof.driver.counterexamples.saving import FOLDER, FORMAT, VERSION
from ruleproof.driver.source_map import SourceMap
from ruleproof.driver.tasks import Address, Command, Name, blank_result
from ruleproof.driver.workers.isolation import isolated
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.games import Action
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.targets import bundled_root
from ruleproof.runtime.arguments import read_arguments
from ruleproof.runtime.literals import read, write
from ruleproof.symbolic.obligations.arguments import ranging
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Engine, Result, Verdict

_LARGEST_FILE = 64 << 20

_FRAMES_FOR_REPLAY = 5000
"""A monitored call takes four frames."""


def _load(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise RuleproofError(
                f"{file} is larger than {_LARGEST_FILE >> 20} MB, which no counterexample is"
            )
        record = json.loads(file.read_bytes())
    except OSError as error:
        raise RuleproofError(f"{file}: {error.strerror}. Counterexamples are saved in {FOLDER}") from None
    except (ValueError, RecursionError) as error:
        raise RuleproofError(f"{file} is not a saved counterexample: {error}") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise RuleproofError(f"{file} is not a saved counterexample; those are in {FOLDER}")
    if record.get("version") not in range(1, VERSION + 1):
        raise RuleproofError(
            f"{file} has version {record.get('version')!r}, and this Ruleproof reads {VERSION}; upgrade it"
        )
    return record


def _address(record: dict[str, Any], file: Path) -> Address:
    def name(pair: Any) -> Name:
        if not all(isinstance(part, str) for part in pair):
            raise TypeError(f"{pair!r} is not a module and a name")
        return Name(*pair)

    claim, root = name(record["claim"]), bundled_root()
    if record["root"] is not None:
        # A file that was copied elsewhere still finds its spec from the folder that it was made in.
        places = [(file.parent / record["root"]).resolve(), (FOLDER / record["root"]).resolve(), Path.cwd()]
        top = claim.module.partition(".")[0]
        paths: list[str | Path] = [top, f"{top}.py", f"src/{top}", f"src/{top}.py"]
        title = claim.module
        if vdm_specs.is_vdm(claim.module):
            title = str(vdm_specs.paths_of(Path(), claim.module)[0])
            paths = [title]
        found = [each for each in places if any((each / path).exists() for path in paths)]
        if not found:
            raise RuleproofError(f"its spec {title} is not in {places[0]}; run this from the spec's folder")
        root = found[0]
    fault = record["fault"] and name(record["fault"])
    return Address(root, claim, dict(record["constants"]), fault, tuple(map(name, record["machines"])))


def _values(written: dict[str, str], types: dict[str, Type]) -> dict[str, Any]:
    if written.keys() != types.keys():
        raise RuleproofError(
            f"it has values for ({', '.join(written)}), but the parameters are now ({', '.join(types)})"
        )
    return read_arguments(written, types)


def _picks(record: dict[str, Any]) -> tuple[str, ...]:
    return tuple(map(str, record.get("picks", ())))


def _run(record: dict[str, Any], claim: MachineClaim) -> Run:
    operations, actions = {each.name: each for each in claim.operations}, []
    for step in record["trace"]:
        if (operation := operations.get(step["operation"])) is None:
            hint = suggestion(step["operation"], operations)
            raise RuleproofError(f"{claim.name} has no operation {step['operation']}. {hint}")
        actions.append(
            Action(operation.function, tuple(_values(step["arguments"], operation.parameters).values()))
        )
    if type(loop := record.get("loop")) not in (int, type(None)):
        raise TypeError(f"{loop!r} is not the index of a step")
    states = tuple(each and str(each) for each in record.get("states", ()))
    return Run(read(record["initial"], claim.state_type), tuple(actions), (), loop, states, _picks(record))


def _prepared(record: dict[str, Any], address: Address) -> tuple[Result, Callable[[], Failure]]:
    """Returns the row to fill in, and a function that runs the counterexample."""
    claim = address.open()
    if isinstance(claim, FunctionClaim):
        tested = claim.for_tests or claim
        calls = tuple(map(str, record.get("calls", ())))
        arguments = {} if calls else _values(record["arguments"], tested.parameters)
        again = partial(replay_call, tested, arguments, address.open_machines(), _picks(record), calls)
        return blank_result(address, claim, Command.PROVE), again
    goal = next((each for each in claim.goals if [each.form, each.claim] == record["goal"]), None)
    if goal is None:
        raise RuleproofError(f"{claim.name} no longer claims {record['goal'][1]}")
    run = _run(record, claim)
    if (record["arguments"] or goal.is_liveness) and goal.subject is not None:
        further = _values(record["arguments"], ranging(goal).parameters)
        run = replace(run, rows=(tuple(further.values()),))
    return blank_result(address, claim, Command.CHECK, goal), partial(_from_own_start, claim, goal, run)


def _from_own_start(claim: MachineClaim, goal: Goal, run: Run) -> Failure:
    """The machine's own initial state has what its text may lack, such as two names for one list."""
    for state in claim.initials:
        if write(state) == write(run.initial):
            return replay_run(claim, goal, replace(run, initial=state))
    raise NotReproduced("its first state is no longer an initial state")


def opened_record(file: Path) -> tuple[dict[str, Any], Address]:
    record = _load(file)
    with _blaming(file):
        return record, _address(record, file)


@contextlib.contextmanager
def _blaming(file: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise RuleproofError(f"{file} is damaged: {type(error).__name__}: {error}") from None
    except (RuleproofError, Refusal) as error:
        raise RuleproofError(f"{file}: {error}") from None


def replay_file(file: Path, *, keeps_python: bool = False) -> Result:
    record, address = opened_record(file)
    row = _replayed(file, record, address)
    if not vdm_specs.is_vdm(address.claim.module):
        return row
    source_map = SourceMap(vdm_specs.translated(address.root, address.claim.module, address.overrides))
    return source_map.placed(row) if keeps_python else source_map.in_notation(source_map.placed(row))


def replay_in_isolation(file: Path, keeps_python: bool) -> Result:
    sys.setrecursionlimit(_FRAMES_FOR_REPLAY)
    return isolated(lambda: replay_file(file, keeps_python=keeps_python))


def _replayed(file: Path, record: dict[str, Any], address: Address) -> Result:
    with _blaming(file):
        row, again = _prepared(record, address)
        row = replace(row, engine=Engine(record["engine"]))
    try:
        return replace(again().result(row, keeps_claim=True), saved=str(file))
    except RuleproofError as error:
        raise RuleproofError(f"{file}: {error}") from None
    except NotReproduced as problem:
        if problem.is_unsupported or isinstance(problem, NotReplayed):
            return problem.result(row)
        return replace(row, verdict=Verdict.TESTED, reason=f"the counterexample no longer fails: {problem}")
