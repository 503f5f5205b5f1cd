"""`explain`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NamedTuple

import typer

from ruleproof.budget import Budget, Deadline, OutOfTime
from ruleproof.cli import options as shared
from ruleproof.cli.options import Format, destination
from ruleproof.driver.planning import plan
from ruleproof.driver.source_map import source_maps
from ruleproof.driver.tasks import DEFAULT_TIMEOUT, Command, Options, blank_result
from ruleproof.driver.workers.deep_stack import on_a_deep_stack
from ruleproof.driver.workers.isolation import import_timeout_for, isolated
from ruleproof.escaping import printable
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.accounting import Unclaimed
from ruleproof.project.claims.discovery import Claim
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.loading.constants import parse_assignments
from ruleproof.project.loading.targets import Target, resolve_all
from ruleproof.report.as_text import title
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Result


class Explained(NamedTuple):
    row: Result
    text: str | None
    reason: str | None = None
    """Why it has no text."""
    inferred: Sequence[Mapping[str, Any]] = ()
    """The annotations that were inferred for each loop, as in the JSON output."""


def explain(
    targets: shared.Targets = None,
    smt: Annotated[bool, typer.Option("--smt", "--smtlib", help="Write SMT-LIB, for a solver.")] = False,
    constants: shared.Constants = None,
    form: shared.OutputFormat = Format.TEXT,
    output: shared.OutputFile = None,
    timeout: shared.Timeout = None,
) -> None:
    """Show each claim as a formula, as VDM would state its proof obligation."""
    limit, overrides = shared.seconds(timeout), parse_assignments(constants or ())
    work = partial(_explained, resolve_all(targets or ()), overrides, smt, limit or DEFAULT_TIMEOUT)
    with destination(output) as out:
        found = isolated(lambda: on_a_deep_stack(lambda: list(work())).result(), import_timeout_for(limit))
        if all(each.text is None for each in found):
            raise RuleproofError("\n".join(f"{title(each.row)}: {each.reason}" for each in found))
        if form is Format.JSON:
            print(
                json.dumps({"schema": 1, "claims": [_as_json(each, smt) for each in found]}, indent=1),
                file=out,
            )
        else:
            print(("\n(reset)\n\n" if smt else "\n\n").join(_as_text(each, smt) for each in found), file=out)


def _as_json(found: Explained, is_smt: bool) -> dict[str, Any]:
    row, text, reason, inferred = found
    keys = {name: getattr(row, name) for name in ("subject", "kind", "claim", "file", "line", "constants")}
    keys |= {"smtlib" if is_smt else "formula": text, "reason": reason, "assumes": row.assumes}
    return {**keys, "inferred": list(inferred)}


def _as_text(found: Explained, is_smt: bool) -> str:
    row, text, reason, inferred = found
    head = (
        f"{row.kind} {title(row)}  {row.file}:{row.line}" + "  (meant to be refuted)" * row.expects_refutation
    )
    lines = [head, f"not written: {reason}"] if text is None else [head]
    lines += (f"assumes: {each}" for each in row.assumes)
    comments = [f"{';' if is_smt else '--'} {' '.join(printable(each).split(chr(10)))}" for each in lines]
    body = [] if text is None else [text, *map(_pasted, inferred)]
    return "\n".join([*comments, *map(printable, body)])


def _pasted(loop: Mapping[str, Any]) -> str:
    lines = [f"{each}  # before the loop" for each in loop["before"]]
    lines += [f"{loop['header']}  # in place of its first line"] if loop["header"] else []
    head = f"\n-- inferred for the loop at {loop['file']}:{loop['line']}"
    return "\n".join([head, *lines, *loop["body"]])


def _explained(
    targets: Sequence[Target], constants: Mapping[str, object], is_smt: bool, seconds: float
) -> Iterator[Explained]:
    from ruleproof.symbolic.state.values import Refusal

    maps, seen = source_maps(targets, constants), set()
    tasks = [job.tasks[0] for job in plan(targets, Command.VERIFY, constants, Options(), 1)]
    addresses = [task.address.at({}) for task in tasks if not task.is_stateful]
    # A fault makes the claim that it breaks, which is explained anyway unless only the fault is named.
    for address in [each for each in addresses if each.fault is None] or addresses:
        claim, source_map = address.open(), maps.get((address.root, address.claim.module))
        for goal in [None] if isinstance(claim, FunctionClaim) else claim.goals:
            row = blank_result(address, claim, Command.VERIFY, goal)
            if (source_map and not source_map.has(row)) or (
                not is_smt and (address.claim, row.claim) in seen
            ):
                continue
            seen.add((address.claim, row.claim))
            row = replace(row, assumes=tuple(_assumes(claim, goal, Deadline(seconds))))
            python, row = row.subject, source_map.in_notation(source_map.placed(row)) if source_map else row
            try:
                if source_map and not is_smt:
                    step = goal.subject.name if goal and goal.subject else None
                    text = source_map.obligation(python, step, is_machine=goal is not None)
                else:
                    text = _text(claim, goal, is_smt, Deadline(seconds))
                inferred = [] if is_smt or source_map else _inferred(claim, Deadline(seconds))
                yield Explained(row, text, None, inferred)
            except (Refusal, RuleproofError, OutOfTime) as error:
                reason = str(error) or Deadline(seconds).reason
                yield Explained(row, None, source_map.spec.in_own_words(reason) if source_map else reason)


def _assumes(claim: Claim, goal: Goal | None, deadline: Deadline) -> list[str]:
    from ruleproof.symbolic.obligations.assumed import assumed_by_function, assumed_by_goal

    if isinstance(claim, FunctionClaim):
        return assumed_by_function(claim, deadline)
    assert goal is not None
    return assumed_by_goal(claim, goal, deadline)


def _inferred(claim: Claim, deadline: Deadline) -> list[dict[str, Any]]:
    from ruleproof.engines.prove.pasting import annotations_for

    found = annotations_for(claim, Budget(deadline)) if isinstance(claim, FunctionClaim) else []
    return [
        {"file": short_path(place.file), "line": place.line, "before": before, "header": header, "body": body}
        for place, before, header, body in found
    ]


def _text(claim: Claim, goal: Goal | None, is_smt: bool, deadline: Deadline) -> str:
    from ruleproof.engines.prove.smtlib import script_for_function, script_for_goal
    from ruleproof.report.obligations import Statement

    if isinstance(claim, Unclaimed):
        raise RuleproofError(claim.why_untyped)
    if isinstance(claim, FunctionClaim):
        return script_for_function(claim, deadline) if is_smt else "\n".join(Statement().of_function(claim))
    assert goal is not None
    return script_for_goal(claim, goal, deadline) if is_smt else "\n".join(Statement().of_goal(claim, goal))
