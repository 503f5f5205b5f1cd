"""The methods of short strings that trim, pad, split and join them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Annotated, TypeAlias

from ruleproof import logic
from ruleproof.logic import FALSE, Term, integer, negate
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.operations.iteration import collect
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.operations.parameters import Flag, Items, Size, only
from ruleproof.symbolic.operations.templates import filled_in
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import ABSENT, ONE, ZERO, Refusal, Value, class_of, lowered, term_of
from ruleproof.symbolic.stdlib.strings import cuts
from ruleproof.symbolic.stdlib.strings.declaring import Short, part_for, string_method
from ruleproof.symbolic.stdlib.strings.unicode import tester
from ruleproof.symbolic.values.letters import LONGEST, Letters, joined, letters_of
from ruleproof.symbolic.values.sequences import Seq, in_order

_LINE_ENDS: dict[type, str] = {str: "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", bytes: "\n\r"}
Known: TypeAlias = Annotated[Value, only(str)]
Pieces = list[tuple[Term, Letters]]


def _is_space(ev: Evaluator, text: Letters) -> Callable[[Term], Term]:
    return tester(ev, getattr(text.cls, "isspace"), text.cls)  # noqa: B009


@string_method("strip", "lstrip", "rstrip")
def _strip(name: str, ev: Evaluator, text: Short, letters: Value = None, /) -> Value:
    def without(option: Value) -> Value:
        goes = _is_space(ev, text) if option is None else letters_of(ev, option, text.cls).has_letter
        kept = [logic.both(is_in, negate(goes(code))) for is_in, code in text.pairs]
        start = ZERO if name == "rstrip" else cuts.first_places([*kept, FALSE], text.size)[0]
        end = text.size if name == "lstrip" else logic.add(cuts.last_place(kept), ONE)
        return text.between(start, end).lowered()

    return ev.flow.each(letters, without)


def _missing(ev: Evaluator, text: Letters, width: Value) -> Term:
    most = ev.flow.path.facts.domain(wanted := term_of(width)).high
    if most > LONGEST:
        raise Refusal(f"a string that depends on the inputs is padded to at most {LONGEST} letters")
    return logic.maximum(logic.subtract(logic.minimum(wanted, integer(most)), text.size), ZERO)


def _padded(ev: Evaluator, text: Letters, before: Term, after: Term, fill: Term) -> Letters:
    left, right = (Letters.made(text.cls, each, [fill] * LONGEST) for each in (before, after))
    return joined(ev, text.cls, [left, text, right])


@string_method("ljust", "rjust", "center", is_wide=True)
def _pad(name: str, ev: Evaluator, text: Short, width: Size, fill: Value = ABSENT, /) -> Value:
    missing, code = _missing(ev, text, width), integer(ord(" "))
    if fill is not ABSENT:
        letter = letters_of(ev, fill, text.cls)
        ev.flow.fail_if(negate(logic.equal(letter.size, ONE)), TypeError)
        code = letter.codes[0]
    before = ZERO if name == "ljust" else missing
    if name == "center":  # The odd letter goes to the left only if the width is odd too.
        before = logic.floor_divide(logic.add(missing, logic.modulo(term_of(width), integer(2))), integer(2))
    return _padded(ev, text, before, logic.subtract(missing, before), code).lowered()


@string_method("zfill", is_wide=True)
def _zfill(name: str, ev: Evaluator, text: Short, width: Size, /) -> Value:
    sign = (first := text.sliced(None, ONE)).only_if(first.some(Letters.lift("+-").has_letter))
    rest = _padded(ev, text.between(sign.size, text.size), _missing(ev, text, width), ZERO, integer(ord("0")))
    return joined(ev, text.cls, [sign, rest]).lowered()


def _words(ev: Evaluator, text: Letters, most_cuts: Term) -> Pieces:
    is_space = _is_space(ev, text)
    gaps = [logic.either(negate(is_in), is_space(code)) for is_in, code in text.pairs]
    found, count, takes_all = Pieces(), ZERO, logic.less(most_cuts, ZERO)
    for at, end in enumerate(cuts.first_places(gaps, text.size)):
        starts = logic.both(negate(gaps[at]), gaps[at - 1] if at else logic.TRUE)
        word = text.between(integer(at), logic.ite(logic.equal(count, most_cuts), text.size, end))
        found.append((logic.both(starts, logic.either(takes_all, logic.at_most(count, most_cuts))), word))
        count = logic.add(count, starts)
    return found


def _pieces(ev: Evaluator, text: Letters, separator: Letters | None, most_cuts: Term) -> Pieces:
    if separator is None:
        return _words(ev, text, most_cuts)
    return cuts.pieces(text, cuts.apart(cuts.cuts_at(text, separator), most_cuts))


def _as_list(ev: Evaluator, pieces: Pieces) -> Value:
    return ev.heap.new(Seq.guarded(list, [(guard, each.lowered()) for guard, each in pieces]))


@string_method("split", "rsplit")
def _split(name: str, ev: Evaluator, text: Short, /, sep: Value = None, maxsplit: Size = -1) -> Value:
    def at(option: Value) -> Value:
        separator, most = None if option is None else part_for(ev, text, option), term_of(maxsplit)
        if separator is not None:
            ev.flow.fail_if(negate(separator.has(0)), ValueError)
        is_alike = most.domain.high < 0 and (separator is None or len(separator.codes) == 1)
        if name == "split" or is_alike:
            return _as_list(ev, _pieces(ev, text, separator, most))
        mirrored = _pieces(ev, text.reversed(), separator and separator.reversed(), most)
        return _as_list(ev, [(guard, each.reversed()) for guard, each in reversed(mirrored)])

    return ev.flow.each(sep, at)


@string_method("splitlines")
def _split_lines(name: str, ev: Evaluator, text: Short, /, keepends: Flag = False) -> Value:
    is_end, pairs = Letters.lift(_LINE_ENDS[text.cls]).has_letter, text.places_of(Letters.lift("\r\n"))
    ends = [*(logic.both(is_in, is_end(code)) for is_in, code in text.pairs), FALSE]
    found = cuts.apart([cuts.Cut(hit, logic.add(integer(at + 1), pairs[at])) for at, hit in enumerate(ends)])
    lines, after = Pieces(), text.size
    for at, (starts, line) in reversed(list(enumerate(cuts.pieces(text, found)))):
        after = logic.ite(*found[at], after)
        end = logic.ite(ev.truth(keepends), after, logic.add(integer(at), line.size))
        lines.insert(0, (logic.both(starts, text.has(at)), text.between(integer(at), end)))
    return _as_list(ev, lines)


@method("join", bytes)
def _join(ev: Evaluator, separator: Short, source: Items, /) -> Value:
    parts, is_later = list[Letters](), FALSE
    for guard, item in in_order(ev, collect(ev, source)).pairs:
        parts += [separator.only_if(logic.both(guard, is_later)), letters_of(ev, item, bytes).only_if(guard)]
        is_later = logic.either(is_later, guard)
    return joined(ev, bytes, parts).lowered()


@string_method("format", of=(str,))
def _format(name: str, ev: Evaluator, template: Value, /, *args: Value, **kwargs: Value) -> Value:
    if type(template) is not str:
        raise Refusal("the template of `format` must be known")
    return filled_in(ev, template, args, kwargs)


@models(str.maketrans)
def _maketrans(ev: Evaluator, old: Known, new: Known, deleted: Known = "", /) -> Value:
    def entries(*texts: str) -> tuple[Value, ...]:
        return tuple(str.maketrans(*texts).items())

    return ev.call(dict, [run_concretely(ev, entries, [old, new, deleted])])


@string_method("translate", of=(str,))
def _translate(name: str, ev: Evaluator, text: Short, table: Annotated[Value, only(dict)], /) -> Value:
    if any(hasattr(cls, "__missing__") for cls in classes_of([table])):
        raise Refusal("a table for `translate` is not modelled if it answers for missing keys; use a dict")

    def as_letters(new: Value) -> Value:
        if new is None or class_of(new) is str:
            return "" if new is None else new
        if class_of(new) is not int:
            raise Refusal("a table for `translate` is modelled with strings, integers and None")
        ev.flow.fail_if(negate(logic.within(term_of(new), *text.alphabet[:2])), ValueError)
        return ev.call(chr, [new])

    def translated(code: Term) -> Value:
        new = ev.call(ev.attribute(table, "get"), [lowered(code), lowered(code)])
        return ev.flow.each(new, as_letters)

    parts = [ev.flow.branch(is_in, partial(translated, code), lambda: "") for is_in, code in text.pairs]
    return joined(ev, str, [letters_of(ev, each, str) for each in parts]).lowered()
