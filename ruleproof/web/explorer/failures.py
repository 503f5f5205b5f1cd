"""The saved counterexamples of the served specs. A browser knows each only by a digest."""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Sequence
from pathlib import Path

from ruleproof.driver.counterexamples.reopening import opened_record, replay_file
from ruleproof.driver.counterexamples.saving import FOLDER
from ruleproof.driver.tasks import Address
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.targets import Target, resolve_all
from ruleproof.runtime.literals import read, write
from ruleproof.verdicts import Verdict
from ruleproof.web.explorer import changes
from ruleproof.web.explorer.notation import in_vdm_notation
from ruleproof.web.explorer.stepping import picture
from ruleproof.web.messages import Json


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
    found = {
        "id": hashlib.sha256(bytes(file.resolve())).hexdigest()[:16],
        "file": str(file),
        "subject": subject.name,
        "claim": address.claim.name if address.fault else stated,
        "constants": record["constants"],
        "error": changes.clipped(str(record.get("error")), 300),
        "steps": len(record["trace"]) if isinstance(record.get("trace"), list) else 0,
    }
    return in_vdm_notation(address, found)


def listed(texts: Sequence[str] | None, named: Sequence[Path]) -> list[Json]:
    """Lists the files that the command line names, and the saved counterexamples of the targets."""
    targets = [] if texts is None else resolve_all(texts)
    found = [summary(file) for file in named]
    for file in (file for folder in folders(targets) for file in sorted((folder / FOLDER).glob("*.json"))):
        with contextlib.suppress(RuleproofError):
            found.append(summary(file, targets))
    return [each for each in found if each is not None]


def _walker(record: Json, address: Address) -> tuple[Address, int] | None:
    """Finds the machine whose run the record has, and the index of the initial state of that run."""
    is_function = isinstance(address.open(), FunctionClaim)
    names = {step["operation"] for step in record["trace"]}
    for name in address.machines if is_function else [address.claim]:
        there = Address(address.root, name, address.overrides, address.fault, (name,))
        for claim in there.open_machines():
            starts = list(map(write, claim.initials))
            if record["initial"] in starts and names <= {each.name for each in claim.operations}:
                return there, starts.index(record["initial"])
    return None


def opened(file: Path) -> Json:
    """Replays the counterexample against the spec as it is now, and describes it for the page."""
    result, (record, address) = replay_file(file), opened_record(file)
    claim, values, walker = address.open(), [], _walker(record, address)
    for name, text in record["arguments"].items():
        shown: Json = {
            "name": name,
            "rows": [{"path": name, "value": changes.clipped(text)}],
            "drawing": None,
        }
        if isinstance(claim, FunctionClaim):
            value = read(text, claim.parameters[name])
            shown |= {
                "rows": changes.rows(value, [], name),
                "drawing": picture(value, address.open_machines()),
            }
        values.append(shown)
    example = result.counterexample
    found = {
        **(summary(file) or {}),
        "still_fails": result.verdict is Verdict.REFUTED,
        "error": example.error if example else result.reason,
        "is_meant": result.expects_refutation,
        "place": f"{result.file}:{result.line}",
        "values": values,
        "machine": walker and walker[0].claim,
        "start": walker and walker[1],
        "steps": _steps(record, example.moves if example else ()),
        "loop": record.get("loop"),
    }
    return in_vdm_notation(address, found)


def _steps(record: Json, moves: Sequence[str]) -> list[Json]:
    """Lists the steps. Where a step makes a free choice, it also names the state that it leads to."""
    steps = [dict(each) for each in record["trace"]]
    for at, step in enumerate(steps):
        call = f"{step['operation']}({', '.join(step['arguments'].values())})"
        step["text"] = moves[at] if len(moves) == len(steps) else call
        if record.get("picks") and at < len(record.get("states", ())):
            step |= {"picks": record["picks"], "state": record["states"][at]}
    return steps
