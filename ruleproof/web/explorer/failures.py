"""The saved counterexamples of the served specs. A browser knows each only by a digest."""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ruleproof.budget import Deadline
from ruleproof.driver.counterexamples.reopening import opened_record, replay_file
from ruleproof.driver.counterexamples.saving import FOLDER
from ruleproof.driver.tasks import Address, Name
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.targets import Target, resolve_all
from ruleproof.report import latest
from ruleproof.runtime.literals import read, write
from ruleproof.verdicts import Verdict
from ruleproof.web.explorer import changes
from ruleproof.web.explorer.notation import Notation, notation_of
from ruleproof.web.explorer.sources import definition_at
from ruleproof.web.explorer.stepping import picture
from ruleproof.web.messages import Json

_SECONDS_TO_REPLAY = 10


def folders(targets: Sequence[Target]) -> list[Path]:
    """Lists the folders in which a run about the targets may have left a `.ruleproof`."""
    return list(dict.fromkeys([Path.cwd().resolve(), *(each.root for each in targets)]))


def summary(file: Path, targets: Sequence[Target] | None = None) -> Json | None:
    """Returns None if the counterexample is about something other than the targets."""
    record, address = opened_record(file)
    subject, goal = address.fault or address.claim, record.get("goal")
    stated = str(goal[-1]) if isinstance(goal, list) and goal else ""
    if targets is not None and not any(
        each.root == address.root and subject.module in each.modules and each.name in (None, subject.name)
        for each in targets
    ):
        return None
    notation, trace = notation_of(address), record["trace"] if isinstance(record.get("trace"), list) else []
    last = trace[-1] if trace and isinstance(trace[-1], dict) and not address.fault else {}
    culprit = str(last.get("operation", subject.name))
    error, words, picks = str(record.get("error")).partition(", after choosing ")
    return {
        "id": hashlib.sha256(bytes(file.resolve())).hexdigest()[:16],
        "file": str(file),
        "module": [str(address.root), subject.module],
        "subject": notation.name(subject.name),
        "claim": address.claim.name if address.fault else notation.placed(stated),
        "culprit": culprit.rpartition(".")[2],
        "constants": record["constants"],
        "error": changes.clipped(error if notation.is_vdm else error + words + picks, 300),
        "steps": len(trace),
    }


@lru_cache(maxsize=1024)
def _replays(file: Path, *times: float | None) -> bool:
    """The times are only there to tell one state of the files from another."""
    return replay_file(file).verdict is Verdict.REFUTED


def _found_since(folder: Path, time: float) -> set[Path]:
    """The counterexamples of the runs that began later. An earlier run may have saved one later too."""
    return {folder / row["saved"] for row in latest.rows_in(folder) if row["saved"] and row["time"] > time}


def listed(texts: Sequence[str] | None, named: Sequence[Path], spec_changed_at: float | None) -> list[Json]:
    """Lists the files that the command line names, and the saved counterexamples of the targets.

    Given the time of the latest change, it leaves out those that no longer fail, as far as there
    is time to replay them.
    """
    targets, deadline = [] if texts is None else resolve_all(texts), Deadline(_SECONDS_TO_REPLAY)
    found = [summary(file) for file in named]
    for folder in folders(targets):
        recent = _found_since(folder, spec_changed_at or 0)
        for file in sorted((folder / FOLDER).glob("*.json")):
            with contextlib.suppress(RuleproofError, OSError):
                is_trusted = spec_changed_at is None or file in recent or not deadline.left
                shown = summary(file, targets)
                if shown and (is_trusted or _replays(file, file.stat().st_mtime, spec_changed_at)):
                    found.append(shown)
    return list({each["id"]: each for each in found if each is not None}.values())


def distinct(failures: Sequence[Json]) -> list[Json]:
    """The shortest run stands for all that refute one claim, or that end in one error of one function."""
    for likeness in (("subject", "claim"), ("culprit", "error")):
        shortest: dict[str, Json] = {}
        for each in failures:
            key = repr([each[name] for name in ("module", "constants", *likeness)])
            shortest[key] = min(shortest.get(key, each), each, key=lambda failure: failure["steps"])
        failures = list(shortest.values())
    return list(failures)


def _walker(record: Json, address: Address) -> Name | None:
    """Finds the machine whose run the record has."""
    if not isinstance(address.open(), FunctionClaim):
        return address.claim
    names = {step["operation"] for step in record["trace"]}
    for name in address.machines:
        for claim in replace(address, machines=(name,)).open_machines():
            if record["initial"] in map(write, claim.initials) and names <= {
                e.name for e in claim.operations
            }:
                return name
    return None


def _argument(name: str, text: str, address: Address, notation: Notation) -> Json:
    title, claim = notation.name(name), address.open()
    if isinstance(claim, FunctionClaim):
        # The text may refer to another argument, or the parameter may have changed since.
        with contextlib.suppress(RuleproofError, KeyError):
            value = read(text, claim.parameters[name])
            rows = changes.rows(value, [], notation, title)
            return {"name": title, "rows": rows, "drawing": picture(value, address.open_machines())}
    rows = [{"path": title, "value": changes.clipped(notation.rewritten(text))}]
    return {"name": title, "rows": rows, "drawing": None}


def _replayed(file: Path) -> Json:
    try:
        result = replay_file(file)
    except RuleproofError as error:
        cause = str(error).removeprefix(f"{file}: ")
        return {"standing": "short", "error": f"it does not fit the spec as that is now: {cause}"}
    standings = {Verdict.REFUTED: "failed", Verdict.TESTED: "passed"}
    return {
        "standing": standings.get(result.verdict, "short"),
        "error": result.counterexample.error if result.counterexample else result.reason,
        "is_meant": result.expects_refutation,
        "source": definition_at(Path(result.file), result.line),
        "place": f"{result.file}:{result.line}",
    }


def opened(file: Path) -> Json:
    """Replays the counterexample against the spec as it is now, and describes it for the page."""
    record, address = opened_record(file)
    found, notation = (summary(file) or {}) | _replayed(file), notation_of(address)
    arguments = record["arguments"]
    return found | {
        "values": [_argument(name, text, address, notation) for name, text in arguments.items()],
        "about": [record["goal"][-1], arguments] if record["goal"] and arguments else None,
        "machine": _walker(record, address),
        "start": record["initial"],
        "steps": _steps(record, notation),
        "loop": record.get("loop"),
    }


def _steps(record: Json, notation: Notation) -> list[Json]:
    """Lists the steps. Where a step makes a free choice, it also names the state that it leads to."""
    steps = [dict(each) for each in record["trace"]]
    for at, step in enumerate(steps):
        arguments = ", ".join(map(notation.rewritten, step["arguments"].values()))
        step["text"] = f"{notation.name(step['operation'])}({arguments})"
        if record.get("picks") and at < len(record.get("states", ())):
            step |= {"picks": record["picks"], "state": record["states"][at]}
    return steps
