"""`re`: known patterns on short strings, and the methods of what they match."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.logic import FALSE, Domain, Term, integer
from ruleproof.logic.domain import plus
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.kind import allocate, form_of
from ruleproof.symbolic.operations.models import METHODS, method, models
from ruleproof.symbolic.operations.parameters import Size
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import merge, options_of
from ruleproof.symbolic.state.values import (
    ZERO,
    Refusal,
    Value,
    as_value,
    class_of,
    is_concrete,
    lowered,
    plain,
    term_of,
)
from ruleproof.symbolic.stdlib.strings import cuts
from ruleproof.symbolic.stdlib.strings.backtracking import Backtracking, Outcome
from ruleproof.symbolic.stdlib.strings.declaring import can_be_run, is_probed
from ruleproof.symbolic.stdlib.strings.patterns import FLAGS, Anchor, Group, Row, tree_of, walk, width
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.letters import Letters, Sought, joined, letters_of
from ruleproof.symbolic.values.matches import Match
from ruleproof.symbolic.values.sequences import Seq, tuple_of

_REFERENCE = r"\\(?:([1-9])(?![0-9])|g<([0-9]{1,2}|[A-Za-z_][A-Za-z_0-9]*)>|([\\nt]))"
_ESCAPES = {"\\": "\\", "n": "\n", "t": "\t"}


def _compiled(ev: Evaluator, pattern: Value, flags: Value, action: Callable[[Any], Value]) -> Value:
    def known(source: Any, bits: Any) -> Value:
        if type(source) not in (str, bytes, re.Pattern) or type(bits) not in (int, re.RegexFlag):
            raise Refusal("a pattern must be a string, and its flags those of `re`")
        if int(bits) & ~FLAGS:
            raise Refusal("these flags of a regular expression are not modelled")
        try:
            with warnings.catch_warnings(action="ignore"):
                compiled = re.compile(source, bits)
        except (re.error, ValueError) as error:
            ev.flow.fail(type(error))
        except (OverflowError, RecursionError) as error:
            raise Refusal(f"this pattern is not modelled: {error}") from None
        return action(compiled)

    if not all(map(is_concrete, options_of(pattern))):
        raise Refusal("a pattern that is built from the inputs is not modelled")
    return ev.flow.each(pattern, lambda source: for_each_value(ev, flags, partial(known, source)))


@models(re.compile)
def _compile(ev: Evaluator, pattern: Value, flags: Value = 0) -> Value:
    return _compiled(ev, pattern, flags, as_value)


@models(re.escape)
def _escape(ev: Evaluator, pattern: Value) -> Value:
    return run_concretely(ev, re.escape, [pattern])


def _text_for(ev: Evaluator, pattern: re.Pattern[Any], value: Value) -> Letters:
    ev.summaries.depend_on(Sought(pattern, width(tree_of(pattern)).low, is_whole=False))
    return letters_of(ev, value, type(pattern.pattern))


def _match_of(pattern: re.Pattern[Any], text: Value, marks: tuple[Term, ...]) -> Match:
    groups = {each.number: width(each) for each in walk(tree_of(pattern)) if isinstance(each, Group)}
    return Match(pattern, text, marks, {n: each.high for n, each in groups.items() if each.is_finite})


def _lengths_matched(name: str, whole: Group) -> Domain:
    """The lengths that a text can have if `match`, `fullmatch` or `search` finds the pattern in it."""
    assert isinstance(whole.body, Row)
    first, last = (whole.body.items[at] if whole.body.items else None for at in (0, -1))
    starts = name != "search" or first is Anchor.START
    ends = name == "fullmatch" or last is Anchor.END or last is Anchor.LAST_LINE_END
    low, high, _ = width(whole)
    newline = name != "fullmatch" and last is Anchor.LAST_LINE_END
    return Domain(low, plus(high, newline)) if starts and ends else Domain(low)


def _find(name: str, ev: Evaluator, pattern: Any, string: Value, pos: Size = 0) -> Value:
    def in_one(value: Value) -> Value:
        if not issubclass(class_of(value), type(pattern.pattern)):
            if class_of(value) in (str, bytes, int, type(None)):
                ev.flow.fail(TypeError)
            raise Refusal(f"a search in a {class_of(value).__name__} is not modelled")
        if isinstance(value, str | bytes) and type(pos) is int:
            found = getattr(pattern, name)(value, pos)
            return found and Match.lift(found)
        if is_probed(value) and pos == 0:
            lengths = _lengths_matched(name, tree_of(pattern))
            fits = logic.within(form_of(ev, value).length(ev), lengths.low, lengths.high)
            marks = tuple(ev.choices.unknown("place", Domain()) for _ in range(2 * pattern.groups + 2))
            is_found = logic.both(fits, ev.choices.unknown(name, None))
            return merge(is_found, Match(pattern, value, marks, {}), None)
        return _searched(name, ev, pattern, value, term_of(pos))

    return ev.flow.each(string, lambda option: in_one(plain(option)))


def _searched(name: str, ev: Evaluator, pattern: re.Pattern[Any], value: Value, pos: Term) -> Value:
    text = _text_for(ev, pattern, value)
    search = Backtracking(ev, tree_of(pattern), text, is_full=name == "fullmatch")
    start, found = logic.minimum(logic.maximum(pos, ZERO), text.size), search.failure
    for at in reversed(range(len(text.codes) + 1)):
        if (
            is_tried := (logic.at_most if name == "search" else logic.equal)(start, integer(at))
        ) is not FALSE:
            found = search.at(at).given(is_tried).otherwise(found)
    return merge(found.succeeds, _match_of(pattern, text.lowered(), found.marks), None)


def _scanned(
    ev: Evaluator, pattern: re.Pattern[Any], string: Value, most: Value = 0
) -> tuple[Letters, list[cuts.Cut], list[Match]]:
    """The text and, for each place in it, whether a match is taken there, and that match."""
    if width(whole := tree_of(pattern)).low == 0:
        raise Refusal("all matches of a pattern are modelled only if none can be empty")
    search = Backtracking(ev, whole, text := _text_for(ev, pattern, string))
    found: list[Outcome] = [search.at(at) for at in range(len(text.codes) + 1)]
    # With 0 there is no limit, and with a negative count nothing is taken.
    limit = logic.ite(logic.equal(term_of(most), ZERO), cuts.ALL, logic.maximum(term_of(most), ZERO))
    taken = cuts.apart([cuts.Cut(each.succeeds, each.marks[1]) for each in found], limit)
    return text, taken, [_match_of(pattern, text.lowered(), each.marks) for each in found]


def _finditer(ev: Evaluator, pattern: Any, string: Value) -> Value:
    _, taken, matches = _scanned(ev, pattern, string)
    return ev.call(iter, [Seq.guarded(tuple, zip((each.is_there for each in taken), matches, strict=True))])


def _findall(ev: Evaluator, pattern: Any, string: Value) -> Value:
    if can_be_run(ev, string):
        return run_concretely(ev, pattern.findall, [string])

    def item(match: Match) -> Value:
        groups = [match.letters_in(ev, n).lowered() for n in range(1, pattern.groups + 1) or [0]]
        return groups[0] if len(groups) == 1 else tuple_of(*groups)

    _, taken, matches = _scanned(ev, pattern, string)
    rows = zip(taken, matches, strict=True)
    return ev.heap.new(Seq.guarded(list, [(cut.is_there, item(match)) for cut, match in rows]))


def _split(ev: Evaluator, pattern: Any, string: Value, maxsplit: Size = 0) -> Value:
    if can_be_run(ev, string, maxsplit):
        return run_concretely(ev, pattern.split, [string, maxsplit])
    text, taken, matches = _scanned(ev, pattern, string, maxsplit)
    items = list[tuple[Term, Value]]()
    for (starts, piece), cut, match in zip(cuts.pieces(text, taken), taken, matches, strict=True):
        items.append((starts, piece.lowered()))
        items += [(cut.is_there, match.group(ev, n)) for n in range(1, pattern.groups + 1)]
    return ev.heap.new(Seq.guarded(list, items))


def _template(pattern: re.Pattern[Any], text: Value) -> list[str | int]:
    """The literal parts of a replacement, and the numbers of the groups in it."""
    if type(text) is not str or type(pattern.pattern) is not str or "\\" in re.sub(_REFERENCE, "", text):
        raise Refusal("a replacement is modelled if it is a known string that refers plainly to groups")
    parts, done = list[str | int](), 0
    for found in re.finditer(_REFERENCE, text):
        name = found[1] or found[2]
        number = name and (int(name) if name.isdecimal() else pattern.groupindex.get(name, -1))
        if name and not 0 <= int(number) <= pattern.groups:
            raise Refusal(f"the pattern has no group {name}")
        parts += [text[done : found.start()], number if name else _ESCAPES[found[3]]]
        done = found.end()
    return [*parts, text[done:]]


def _sub(ev: Evaluator, pattern: Any, repl: Value, string: Value, count: Size = 0) -> Value:
    parts = _template(pattern, repl)
    if can_be_run(ev, string, count):
        return run_concretely(ev, pattern.sub, [repl, string, count])
    text, taken, matches = _scanned(ev, pattern, string, count)

    def new(at: int) -> Letters:
        pieces = (each if isinstance(each, str) else matches[at].letters_in(ev, each) for each in parts)
        return joined(ev, str, [letters_of(ev, each) for each in pieces])

    return cuts.replaced(ev, text, taken, new).lowered()


def _of_a_pattern(ev: Evaluator, name: str, pattern: Value, flags: Value, *args: Value) -> Value:
    return _compiled(ev, pattern, flags, lambda each: METHODS[re.Pattern, name].call(ev, [each, *args], {}))


def _with_flags(name: str) -> Callable[..., Value]:
    def run(ev: Evaluator, pattern: Value, string: Value, flags: Value = 0) -> Value:
        return _of_a_pattern(ev, name, pattern, flags, string)

    return run


@models(re.split)
def _re_split(ev: Evaluator, pattern: Value, string: Value, maxsplit: Value = 0, flags: Value = 0) -> Value:
    return _of_a_pattern(ev, "split", pattern, flags, string, maxsplit)


@models(re.sub)
def _re_sub(
    ev: Evaluator, pattern: Value, repl: Value, string: Value, count: Value = 0, flags: Value = 0
) -> Value:
    return _of_a_pattern(ev, "sub", pattern, flags, repl, string, count)


_SEARCHES: dict[str, Callable[..., Value]] = {n: partial(_find, n) for n in ("match", "fullmatch", "search")}
_SEARCHES |= {"finditer": _finditer, "findall": _findall}
for _name, _run in _SEARCHES.items():
    method(_name, re.Pattern)(_run)
    models(getattr(re, _name))(_with_flags(_name))
method("split", re.Pattern)(_split)
method("sub", re.Pattern)(_sub)


@method("pattern", re.Pattern, is_property=True)
def _source(ev: Evaluator, pattern: Any, /) -> Value:
    return as_value(pattern.pattern)


@method("group", re.Match)
def _group(ev: Evaluator, match: Value, /, *keys: Value) -> Value:
    groups = [Match.of(ev, match).get_item(ev, each) for each in keys or [0]]
    return groups[0] if len(groups) == 1 else tuple_of(*groups)


@method("groups", re.Match)
def _groups(ev: Evaluator, match: Value, /, default: Value = None) -> Value:
    form = Match.of(ev, match)
    return tuple_of(*(form.group(ev, number + 1, default) for number in range(form.pattern.groups)))


@method("groupdict", re.Match)
def _groupdict(ev: Evaluator, match: Value, /, default: Value = None) -> Value:
    form = Match.of(ev, match)
    named = {name: form.group(ev, number, default) for name, number in form.pattern.groupindex.items()}
    return allocate(ev, keyed.dict_of(ev, named))


def _places(name: str, ev: Evaluator, match: Value, key: Value = 0, /) -> Value:
    form = Match.of(ev, match)

    def of_group(number: int) -> Value:
        start, end = map(lowered, form.span(number))
        return {"start": start, "end": end, "span": tuple_of(start, end)}[name]

    return form.for_group(ev, key, of_group)


for _name in ("start", "end", "span"):
    method(_name, re.Match)(partial(_places, _name))
