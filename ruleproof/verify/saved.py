"""Counterexample files: writing them, and running them again."""

from __future__ import annotations

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.games import Action
from ruleproof.language.verdicts import Result, Verdict
from ruleproof.project.claims import FunctionClaim
from ruleproof.project.literals import read, write
from ruleproof.project.machines import MachineClaim, Run
from ruleproof.project.targets import bundled_root
from ruleproof.project.types import Type
from ruleproof.verify.tasks import Address, Command, Name, blank_result

FORMAT, VERSION = "ruleproof-counterexample", 1
FOLDER = Path(".ruleproof", "failures")
_LARGEST_FILE = 64 << 20


class Shelf:
    """Saves the counterexamples of one run, each under a name of its own."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def save(self, result: Result, address: Address, goal: tuple[str, str] | None) -> Result:
        example = result.counterexample
        assert example is not None
        parts = [Path(result.file).stem, result.subject, *[result.claim] * bool(goal or address.fault)]
        stem = name = re.sub(r"[^\w.]+", "-", ".".join(parts))[:100].strip("-.")
        while name.lower() in self._used:
            name = f"{stem}.{len(self._used) + len(name) - len(stem)}"
        self._used.add(name.lower())
        record = {
            "format": FORMAT,
            "version": VERSION,
            "root": None
            if address.root == bundled_root()
            else Path(os.path.relpath(address.root, FOLDER)).as_posix(),
            "claim": address.claim,
            "fault": address.fault,
            "machines": address.machines,
            "constants": result.constants,
            "goal": goal,
            "error": example.error,
            "arguments": example.arguments,
            "initial": example.initial,
            "trace": [
                {"operation": step.operation, "arguments": step.arguments} for step in example.trace or ()
            ],
        }
        file = FOLDER / f"{name}.json"
        try:
            FOLDER.mkdir(parents=True, exist_ok=True)
            (FOLDER.parent / ".gitignore").write_text("*\n")
            draft = file.with_suffix(f".{os.getpid()}.tmp")
            draft.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
            draft.replace(file)
        except OSError as error:
            return replace(
                result,
                reason="; ".join(filter(None, [result.reason, f"not saved in {FOLDER}: {error.strerror}"])),
            )
        return replace(result, saved=str(file))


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
    if record.get("version") != VERSION:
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
        found = [
            each
            for each in places
            if any((each / path).exists() for path in (top, f"{top}.py", f"src/{top}", f"src/{top}.py"))
        ]
        if not found:
            raise RuleproofError(
                f"{file}: its spec {claim.module} is not in {places[0]}; run this from the spec's folder"
            )
        root = found[0]
    fault = record["fault"] and name(record["fault"])
    return Address(root, claim, dict(record["constants"]), fault, tuple(map(name, record["machines"])))


def _values(written: dict[str, str], types: dict[str, Type]) -> dict[str, Any]:
    if written.keys() != types.keys():
        raise RuleproofError(
            f"it has values for ({', '.join(written)}), but the parameters are now ({', '.join(types)})"
        )
    return {name: read(written[name], expected) for name, expected in types.items()}


def _run(record: dict[str, Any], claim: MachineClaim) -> Run:
    operations, actions = {each.name: each for each in claim.operations}, []
    for step in record["trace"]:
        if (operation := operations.get(step["operation"])) is None:
            hint = suggestion(step["operation"], operations)
            raise RuleproofError(f"{claim.name} has no operation {step['operation']}. {hint}")
        actions.append(
            Action(operation.function, tuple(_values(step["arguments"], operation.parameters).values()))
        )
    return Run(read(record["initial"], claim.state_type), tuple(actions))


def replay_file(file: Path) -> Result:
    from ruleproof.verify.replaying import NotReproduced, replay_call, replay_run  # Brings in the evaluator.

    record = _load(file)
    try:
        address = _address(record, file)
        claim = address.open()
        if isinstance(claim, FunctionClaim):
            row = blank_result(address, claim, Command.TEST)
            arguments = _values(record["arguments"], claim.parameters)
        else:
            goal = next((each for each in claim.goals if [each.form, each.claim] == record["goal"]), None)
            if goal is None:
                raise RuleproofError(f"{claim.name} no longer claims {record['goal'][1]}")
            row, run = blank_result(address, claim, Command.CHECK, goal), _run(record, claim)
            if record["arguments"] and goal.subject is not None:
                run = replace(
                    run, rows=(tuple(_values(record["arguments"], goal.subject.parameters).values()),)
                )
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise RuleproofError(f"{file} is damaged: {type(error).__name__}: {error}") from None
    except RuleproofError as error:
        raise RuleproofError(str(error) if str(file) in str(error) else f"{file}: {error}") from None
    try:
        if isinstance(claim, FunctionClaim):
            failure = replay_call(claim, arguments, address.open_machines())
        elif not (
            starts := [
                each for each in claim.initials if write(each) in (record["initial"], write(run.initial))
            ]
        ):
            raise NotReproduced("its first state is no longer an initial state")
        else:
            assert goal is not None
            failure = replay_run(claim, goal, replace(run, initial=starts[0]))
    except NotReproduced as problem:
        return replace(row, verdict=Verdict.TESTED, reason=f"the counterexample no longer fails: {problem}")
    return replace(row, verdict=Verdict.REFUTED, counterexample=failure.counterexample, saved=str(file))
