"""A report as text. Whatever comes from a spec is plain text, never markup or an escape code."""

from __future__ import annotations

import codecs
import itertools
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from ruleproof.driver.baselines.comparing import Comparison
from ruleproof.driver.judging import Judged, Standing, exit_status
from ruleproof.driver.session import Report
from ruleproof.escaping import printable
from ruleproof.report.audits import audit_lines, audit_summary
from ruleproof.report.traces import AGAIN, WIDTH, beside, change_lines, state_lines, trace_lines
from ruleproof.runtime.abridging import abridged
from ruleproof.runtime.bracketed import FieldNames
from ruleproof.runtime.literals import clipped
from ruleproof.verdicts import Counterexample, Engine, Exploration, FailedCheck, Kind, Result, Verdict

_MARKS = {
    Standing.PASSED: ("✓", "green"),
    Standing.FAILED: ("✗", "bold red"),
    Standing.SHORT: ("?", "yellow"),
}
_CONCLUSIONS = {
    Standing.PASSED: ("Passed", "bold green"),
    Standing.FAILED: ("Failed", "bold red"),
    Standing.SHORT: ("Not settled", "yellow"),
}
KNOWN = "in the baseline"
_INDENT = " " * 4
_LONGEST_VALUE = 300
_MOST_STEPS = 40
_MOST_ASSUMPTIONS = 4
_WIDEST_ROW_OF_DRAWINGS = 90

ASCII_FALLBACK = "ruleproof-ascii"
"""An encoding error handler that keeps marks and boards readable on a terminal without Unicode."""

_ASCII = dict(zip("✓✗•─═│║×", "+X*-=|#x", strict=True)) | {"→": "->", "…": "...", "≤": "<=", "≥": ">="}


def _as_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_ASCII.get(each, "?") for each in error.object[error.start : error.end]), error.end


codecs.register_error(ASCII_FALLBACK, _as_ascii)


def constants_text(constants: Mapping[str, object]) -> str:
    return f"[{', '.join(f'{name}={value}' for name, value in constants.items())}]" if constants else ""


def _at(constants: Mapping[str, object]) -> str:
    return f"  {constants_text(constants)}" if constants else ""


def _claim(result: Result) -> str:
    return "" if result.claim == result.subject else f": {' '.join(result.claim.split())}"


def title(result: Result) -> str:
    return printable(result.subject + _claim(result) + _at(result.constants)[1:])


def _headline(judged: Judged) -> Text:
    result = judged.result
    mark, style = _MARKS[judged.standing]
    if judged.standing is Standing.PASSED and (judged.known or not result.verdict.is_final):
        mark, style = "~", "cyan"
    return Text.assemble(
        (f"{mark} {result.verdict:<8} ", style),
        (printable(result.subject), "bold"),
        printable(_claim(result)),
        (printable(f"{_at(result.constants)}  {result.file}:{result.line}"), "dim"),
        (f"  {KNOWN}" if judged.known else "", "dim"),
    )


def _remarks(judged: Judged) -> Iterator[str]:
    result = judged.result
    if result.expects_refutation:
        yield "as it is meant to be" if result.verdict is Verdict.REFUTED else "it is meant to be refuted"
    if result.reason:
        yield result.reason
    yield from (f"warning: {text}" for text in result.warnings)
    if judged.known:
        yield KNOWN
    if judged.recorded and judged.standing is not Standing.PASSED:
        yield f"this is new: the baseline has it as {judged.recorded}"
    if judged.accepted:
        yield f"accepted: {judged.accepted}"
    if judged.standing is Standing.SHORT and result.verdict.strength > 0 and not result.expects_refutation:
        yield f"{judged.required} is required: use --require {result.verdict}, or accept it in pyproject.toml"


def _shortened(value: str) -> str:
    return abridged(value, _LONGEST_VALUE)


def _trace(result: Result, example: Counterexample) -> Iterator[str]:
    steps = example.trace or ()
    is_shortest = result.engine is not Engine.SAMPLE and result.kind is not Kind.CONTRACT
    is_shortest = is_shortest and not example.is_whole_run
    length = len(steps[: example.loop])
    count = f"{length} step{'s' * (length != 1)}"
    yield f"after {count}{', the shortest there is' * is_shortest}:" if length else "in the initial state:"
    if example.drawings:
        prefix = example.moves[: example.loop]
        yield from ["  " + " ".join(prefix)] if prefix else []
        if example.loop is not None:
            yield from (AGAIN, "  " + " ".join(example.moves[example.loop :]))
        return
    yield from trace_lines(example, result.vdm_fields)


def _abridged(rows: list[str]) -> list[str]:
    if len(rows) > _MOST_STEPS:
        rows[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = [f"  … {len(rows) - _MOST_STEPS} more"]
    return rows


def _side_by_side(drawings: Mapping[str, str]) -> Iterator[str]:
    columns = [[f"{label}:", *text.splitlines()] for label, text in drawings.items()]
    widths = [max(map(len, column)) + 6 for column in columns]
    if sum(widths) > _WIDEST_ROW_OF_DRAWINGS:
        yield from itertools.chain(*columns)
    else:
        for row in itertools.zip_longest(*columns, fillvalue=""):
            yield "".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _counterexample(result: Result, example: Counterexample) -> Iterator[str]:
    yield example.error
    if example.trace is not None:
        yield from _trace(result, example)
    drawn = {label: text for label, text in example.drawings.items() if "\n" in text}
    for name, value in example.arguments.items():
        if name not in drawn:
            yield f"{name} = {example.drawings.get(name) or _shortened(value)}"
    shown = {f"{name} = {value}" for name, value in example.arguments.items()}
    changed = {each.partition(".")[0] for each in example.calls}
    if calls := [each for each in example.calls if each not in shown or each.partition(" ")[0] in changed]:
        yield "built by:"
        yield from _abridged([f"  {clipped(each, _LONGEST_VALUE)}" for each in calls])
    yield from _side_by_side(
        {
            label: text
            for label, text in example.drawings.items()
            if label in drawn or label not in example.arguments
        }
    )
    if result.saved:
        yield f"again: ruleproof replay {shlex.quote(result.saved)}"


def _assignments(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {_shortened(value)}" for name, value in values.items())


def _value_lines(
    values: Mapping[str, str], vdm: FieldNames | None, room: int, *, is_whole: bool
) -> list[str]:
    if not is_whole:
        return [_assignments(values)]
    return [
        line for name, each in values.items() for line in beside(f"{name} = ", state_lines(each, vdm, room))
    ]


def _failed_check(check: FailedCheck, vdm: FieldNames | None) -> Iterator[str]:
    room = WIDTH - len("next state: ")
    rows = [("state", state_lines(check.state, vdm, room))] if check.state else []
    if (step := check.step) is not None:
        arguments = ", ".join(f"{name}={value}" for name, value in step.arguments.items())
        rows.append(("call", [f"{step.operation}({arguments})"]))
        if step.state and check.state and len(step.state) > room:
            rows.append(("changes", change_lines(check.state, step.state, vdm, room)))
        if step.state:
            rows.append(("next state", state_lines(step.state, vdm, room)))
    rows += [(each.where, _value_lines(each.values, vdm, room, is_whole=bool(step))) for each in check.values]
    yield f"the proof fails: {check.message} ({check.file}:{check.line})"
    if rows:
        width = max(len(label) for label, _ in rows) + 1
        yield "on these values, which may be unreachable:"
        yield from _abridged(["\n".join(beside(f"  {label + ':':<{width}} ", each)) for label, each in rows])
    yield check.advice


def exploration_lines(each: Exploration) -> Iterator[str]:
    states = "1 state" if each.states == 1 else f"{each.states:,} states"
    size = f"{states}, {each.transitions:,} transition{'s' * (each.transitions != 1)}, depth {each.depth}"
    extent = "complete" if each.complete else "not complete"
    yield f"  {each.name}{_at(each.constants)}: {size}, {extent}, {each.backend}"
    fired = (f"{name} {count:,}×" if count else f"{name} never" for name, count in each.fired.items())
    yield f"{_INDENT}fired: {', '.join(fired)}"
    if each.reason:
        yield f"{_INDENT}not compiled: {each.reason}"
    yield from (_INDENT + note for note in each.notes)


def details(judged: Judged, *, with_assumptions: bool = True, with_audit: bool = True) -> list[str]:
    result, parts = judged.result, list(_remarks(judged))
    if with_assumptions:
        parts += (f"assumes: {text}" for text in result.assumes)
    if with_audit and result.audit is not None:
        parts += audit_lines(result.audit)
    if result.failed_check is not None:
        parts += [*_failed_check(result.failed_check, result.vdm_fields), ""]
    if result.counterexample is not None:
        parts += [*_counterexample(result, result.counterexample), ""]
    return [printable(line) for part in parts for line in part.splitlines() or [""]]


def lines_for(results: Sequence[Judged], explorations: Sequence[Exploration]) -> Iterator[Text]:
    # What a failure left undecided is said once, so that it does not bury the failure.
    hidden = [each for each in results if each.result.verdict is Verdict.UNKNOWN and not each.result.audit]
    if len(hidden) < 2 or not any(each.standing is Standing.FAILED for each in results):
        hidden = []
    # The results of one machine share an audit, which is shown with the last of them.
    last = {(each.result.subject, repr(each.result.audit)): each for each in results}
    for judged in results:
        if judged in hidden:
            continue
        yield _headline(judged)
        if judged.known:  # Its details would bury a new failure.
            continue
        is_last = last[judged.result.subject, repr(judged.result.audit)] is judged
        lines = details(judged, with_assumptions=False, with_audit=is_last)
        yield from (Text((_INDENT + line).rstrip()) for line in lines)
    if hidden:
        first = hidden[0].result
        yield Text.assemble(
            ("? unknown  ", "yellow"),
            printable(f"{first.subject}: {len(hidden)} more claims; {first.reason}"),
        )
    yield from (Text(printable(line), "dim") for each in explorations for line in exploration_lines(each))


def conclusion(standing: Standing, is_interrupted: bool) -> tuple[str, str]:
    """Returns the word that sums up a run, and its style."""
    return ("Interrupted", "yellow") if is_interrupted else _CONCLUSIONS[standing]


def _each_of(names: Sequence[str]) -> str:
    """The names of which the same is assumed."""
    if len(names) > _MOST_ASSUMPTIONS + 1:
        return f"each of {', '.join(names[:_MOST_ASSUMPTIONS])} and {len(names) - _MOST_ASSUMPTIONS} more"
    return f"each of {', '.join(names)}" if len(names) > 1 else "".join(names)


def _assumed(results: Sequence[Judged]) -> str:
    """One line for the whole run, since most results of a project assume the same."""
    subjects: dict[str, list[str]] = {}
    for text in dict.fromkeys(text for each in results for text in each.result.assumes):
        name, verb, rest = text.partition(" stays ")
        subjects.setdefault(verb + rest or text, []).extend([name] if verb else [])
    texts = [_each_of(names) + rest for rest, names in subjects.items()]
    if len(texts) > _MOST_ASSUMPTIONS + 1:
        texts[_MOST_ASSUMPTIONS:] = [f"and {len(texts) - _MOST_ASSUMPTIONS} more, which --format json lists"]
    return printable(f"Assumed: {'; '.join(texts)}\n") if texts else ""


def baseline_lines(baseline: Comparison) -> Iterator[str]:
    yield from (f"Mended: {each.name}, which was {each.outcome}" for each in baseline.mended)
    if baseline.written is not None:
        entries = "1 entry" if baseline.written == 1 else f"{baseline.written} entries"
        yield f"Wrote {baseline.file}, with {entries}"
        if not baseline.is_configured:
            yield "To use it, name it with --baseline, or as `baseline` in [tool.ruleproof]"
    elif baseline.mended:
        yield f"--update-baseline takes what is mended out of {baseline.file}, so that it cannot come back"


def summary(report: Report) -> Text:
    def label(judged: Judged) -> str:
        is_meant = judged.result.expects_refutation and judged.result.verdict is Verdict.REFUTED
        return "refuted as meant" if is_meant else judged.result.verdict

    counts = Counter(map(label, report.results))
    tally = ", ".join(f"{count} {name}" for name, count in counts.items()) or "nothing decided"
    if cached := sum(each.result.is_cached for each in report.results):
        tally += f" ({cached} from the cache)"
    if known := sum(each.known is not None for each in report.results):
        tally += f" ({known} {KNOWN})"
    slow = ", ".join(dict.fromkeys(each.subject for each in report.left_out))
    note = printable(f"Not checked without --full, because they are slow: {slow}\n") if slow else ""
    notes = _assumed(report.results) + note
    notes += "".join(f"{printable(line)}\n" for each in report.baselines for line in baseline_lines(each))
    notes += audit_summary([each.result.audit for each in report.results if each.result.audit])
    outcome = conclusion(exit_status(report.results), report.is_interrupted)
    return Text.assemble("\n", (notes, "dim"), outcome, f": {tally}, in {report.seconds:.1f} s")
