"""The findings of `mutate`, as text and as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from rich.text import Text

from ruleproof.escaping import printable
from ruleproof.mutation.campaign import Findings
from ruleproof.mutation.outcomes import Outcome, Status
from ruleproof.mutation.survey import Subject
from ruleproof.report.as_text import conclusion, constants_text
from ruleproof.runtime.failures import short_path
from ruleproof.runtime.literals import clipped

SCHEMA = 1
_MARKS = {
    Status.SURVIVED: ("✗", "bold red"),
    Status.UNDECIDED: ("?", "yellow"),
    Status.EQUIVALENT: ("=", "cyan"),
    Status.EXPLAINED: ("=", "cyan"),
}
_LONGEST = 300


def _from_where_they_part(old: str, new: str) -> tuple[str, str]:
    """Two large values may differ only near their ends."""
    pairs = enumerate(zip(old, new, strict=False))
    shared = next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))
    if shared < _LONGEST // 2:
        return old, new
    start = shared - _LONGEST // 4
    return f"{old[:40]} … {old[start:]}", f"{new[:40]} … {new[start:]}"


def _details(outcome: Outcome) -> Iterator[str]:
    mutant, comparison = outcome.mutant, outcome.comparison
    yield from (f"- {mutant.original}", f"+ {mutant.replacement}")
    if outcome.reason:
        yield " ".join([outcome.reason, *map(constants_text, comparison.constants)])
    yield from (f"bounded: {each}" for each in comparison.bounds)
    if (difference := comparison.difference) is not None:
        yield " ".join(filter(None, [difference.function, constants_text(difference.constants), "differs:"]))
        yield from (f"  {name} = {value}" for name, value in difference.arguments.items())
        old, new = _from_where_they_part(difference.original, difference.mutated)
        yield from (f"the original {old}", f"the mutant {new}")


def outcome_lines(outcome: Outcome, *, with_entry: bool = False) -> Iterator[Text]:
    """Yields nothing for a mutant that is noticed."""
    if outcome.status in _MARKS:
        mutant, (mark, style) = outcome.mutant, _MARKS[outcome.status]
        line, column = mutant.start
        yield Text.assemble(
            (f"{mark} {outcome.status:<10} ", style),
            (printable(mutant.function), "bold"),
            (printable(f"  {short_path(mutant.home.file)}:{line}:{column + 1}"), "dim"),
        )
        for detail in _details(outcome):
            shown = printable(detail.replace("\n", " ")).rstrip()
            yield Text("    " + clipped(shown, _LONGEST))
        if with_entry and outcome.entry:
            yield Text("    [[mutant]]", "dim")
        for key, text in outcome.entry.items() if with_entry and outcome.entry else ():
            yield Text(f"    {key} = {printable(json.dumps(text, ensure_ascii=False))}", "dim")


def _table(findings: Findings) -> Iterator[Text]:
    """The counts for each file, if there are several."""
    files = Counter((short_path(each.mutant.home.file), each.status) for each in findings.outcomes)
    names = list(dict.fromkeys(name for name, _ in files))
    if len(names) < 2:
        return
    counts = [[files[name, status] for status in Status] for name in names]
    counts.append([sum(column) for column in zip(*counts, strict=True)])
    rows = [["", "mutants", *Status]]
    rows += ([name, *map(str, [sum(row), *row])] for name, row in zip([*names, "all"], counts, strict=True))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield Text()
    for name, *cells in rows:
        numbers = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        yield Text(printable("  ".join([name.ljust(widths[0]), *numbers])))


def _by_file(subjects: Sequence[Subject]) -> str:
    counts = Counter(short_path(each.home.file) for each in subjects for _ in each.mutants)
    return ", ".join(f"{file} ({count})" for file, count in counts.items())


def closing_lines(findings: Findings) -> Iterator[Text]:
    for text in findings.stale:
        yield Text.assemble((f"✗ {'stale':<10} ", "bold red"), clipped(printable(text), _LONGEST))
    yield from _table(findings)
    notes = [
        f"Set aside, because it is {row.verdict} without a mutant: {row.subject}"
        for row in findings.set_aside
    ]
    if findings.unreached:
        notes.append(f"Not tried, because no claim reaches the code: {_by_file(findings.unreached)}")
    if findings.contracts:
        notes.append(f"Not changed, because it states contracts or theorems: {_by_file(findings.contracts)}")
    yield from (Text(printable(note), "dim") for note in ["", *dict.fromkeys(notes)])
    verdict = conclusion(findings.standing, findings.is_interrupted)
    total = len(findings.outcomes)
    extent = f"{total} mutant{'s' * (total != 1)}" + f" of {findings.possible}" * (total < findings.possible)
    tally = "".join(f", {findings.count(status)} {status}" for status in Status if findings.count(status))
    if stale := len(findings.stale):
        tally += f", {stale} stale explanation{'s' * (stale != 1)}"
    yield Text.assemble(verdict, f": {extent}{tally}, in {findings.seconds:.1f} s")


def _mutant(outcome: Outcome) -> dict[str, object]:
    mutant, comparison = outcome.mutant, outcome.comparison
    is_equivalent = outcome.status is Status.EQUIVALENT
    return {
        "function": mutant.function,
        "file": short_path(mutant.home.file),
        "line": mutant.start[0],
        "column": mutant.start[1] + 1,
        "kind": mutant.kind,
        "original": mutant.original,
        "replacement": mutant.replacement,
        "status": outcome.status,
        "noticed_by": outcome.noticed_by,
        "reason": outcome.reason,
        "entry": outcome.entry,
        "difference": comparison.difference and asdict(comparison.difference),
        "equivalence": {"constants": comparison.constants, "bounds": comparison.bounds}
        if is_equivalent
        else None,
    }


def _functions(subjects: Sequence[Subject]) -> list[dict[str, object]]:
    return [
        {
            "function": each.name,
            "file": short_path(each.home.file),
            "line": each.home.line,
            "mutants": len(each.mutants),
        }
        for each in subjects
    ]


def findings_json(findings: Findings) -> str:
    counts = {status.value: findings.count(status) for status in Status}
    set_aside = [
        {key: getattr(row, key) for key in ("subject", "file", "line", "constants", "verdict", "reason")}
        for row in findings.set_aside
    ]
    whole = {
        "schema": SCHEMA,
        "summary": {"possible": findings.possible, "tried": len(findings.outcomes), **counts},
        "mutants": list(map(_mutant, findings.outcomes)),
        "unreached": _functions(findings.unreached),
        "contracts": _functions(findings.contracts),
        "set_aside": set_aside,
        "stale": findings.stale,
    }
    return json.dumps(whole, indent=1)
