"""The methods of strings of any length that trim, pad, split and join them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ruleproof import logic
from ruleproof.logic import Term, integer, negate
from ruleproof.logic.binders.orders import Selection, filtered, least
from ruleproof.logic.binders.ranges import Window
from ruleproof.logic.binders.sums import total
from ruleproof.symbolic.datamodel.indexes import as_size
from ruleproof.symbolic.operations.unbounded.gathering import sequence_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import ABSENT, ONE, ZERO, Refusal, Value, lowered
from ruleproof.symbolic.stdlib.unbounded.letters import passes
from ruleproof.symbolic.stdlib.unbounded.overloads import Usual, methods, overloads
from ruleproof.symbolic.stdlib.unbounded.text import string_of
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded.arrays import Array, joined
from ruleproof.symbolic.values.unbounded.strings import String


def _between(text: String, start: Term, end: Term) -> String:
    return text.window(start, logic.maximum(logic.subtract(end, start), ZERO))


def _where(text: String, test: Callable[[Term], Term], start: Term = ZERO) -> Selection:
    """The places whose code points pass the test."""
    window = Window.between(start, text.size)
    return Selection((window,), test(text.code(window.variable)))


def _first(places: Selection, otherwise: Term) -> Term:
    return logic.ite(places.any(), least(places, places.variables)[0], otherwise)


def _is_space(code: Term) -> Term:
    return passes(str.isspace, code)


def _strip(name: str, ev: Evaluator, usual: Usual, value: Value, letters: Value = None, /) -> Value:
    text = string_of(ev, value)

    def without(option: Value) -> Value:
        def stays(code: Term) -> Term:
            return negate(_is_space(code) if option is None else string_of(ev, option).has_letter(code))

        kept = _where(text, stays)
        [last] = least(kept, [logic.scale(-1, *kept.variables)])
        start = ZERO if name == "rstrip" else _first(kept, text.size)
        end = text.size if name == "lstrip" else logic.ite(kept.any(), logic.add(last, ONE), ZERO)
        return _between(text, start, end)

    return ev.flow.each(letters, without)


def _pad(name: str, ev: Evaluator, usual: Usual, value: Value, width: Value, fill: Value = " ", /) -> Value:
    text, letter = string_of(ev, value), string_of(ev, fill)
    missing = logic.maximum(logic.subtract(as_size(ev, width), text.size), ZERO)
    ev.flow.fail_if(negate(logic.equal(letter.size, ONE)), TypeError)
    padding = String.made(str, missing, lambda _: lowered(letter.code(ZERO)))
    return joined(text, padding) if name == "ljust" else joined(padding, text)


for _name in ("strip", "lstrip", "rstrip"):
    overloads(*methods(_name, str))(partial(_strip, _name))
for _name in ("ljust", "rjust"):
    overloads(*methods(_name, str))(partial(_pad, _name))


def _overlaps_itself(part: String) -> Term:
    """Whether two places of the part can overlap, as those of "aa" do in "aaa"."""
    if isinstance(known := part.lowered(), str):
        return logic.boolean(any(known.startswith(known[at:]) for at in range(1, len(known))))
    return logic.less(ONE, part.size)


def _pieces(ev: Evaluator, text: String, separator: String, most_cuts: Term) -> Array:
    """The text cut at a separator that is not empty. With `most_cuts` below 0 it is cut at every one."""
    ev.flow.refuse_if(
        _overlaps_itself(separator), "a string of any length is not cut at a part that may overlap itself"
    )
    (window,), is_there = text.places_of(separator)
    assert isinstance(window, Window)
    cuts = filtered(window, is_there, [is_there])
    count = logic.ite(logic.less(most_cuts, ZERO), cuts.size, logic.minimum(most_cuts, cuts.size))

    def piece(at: Term) -> Value:
        after_a_cut = logic.add(*cuts.at(logic.subtract(at, ONE)), separator.size)
        start = logic.ite(logic.less(ZERO, at), after_a_cut, ZERO)
        end = logic.ite(logic.less(at, count), cuts.at(at)[0], text.size)
        return text.window(start, logic.subtract(end, start))

    return Array.made(list, logic.add(count, ONE), piece)


def _words(text: String) -> Array:
    at = (window := Window.between(ZERO, text.size)).variable
    follows_a_space = logic.either(logic.equal(at, ZERO), _is_space(text.code(logic.subtract(at, ONE))))
    starts = filtered(window, logic.both(negate(_is_space(text.code(at))), follows_a_space), [text.code(at)])

    def word(number: Term) -> Value:
        [start] = starts.at(number)
        return _between(text, start, _first(_where(text, _is_space, start), text.size))

    return Array.made(list, starts.size, word)


@overloads(*methods("split", str))
def _split(ev: Evaluator, usual: Usual, value: Value, /, sep: Value = None, maxsplit: Value = -1) -> Value:
    text = string_of(ev, value)

    def at(option: Value) -> Value:
        separator = None if option is None else string_of(ev, option)
        most_cuts = as_size(ev, maxsplit)
        if separator is None:
            ev.flow.refuse_if(logic.at_most(ZERO, most_cuts), "`maxsplit` is modelled with a separator")
            return ev.heap.new(_words(text))
        ev.flow.fail_if(logic.equal(separator.size, ZERO), ValueError)
        return ev.heap.new(_pieces(ev, text, separator, most_cuts))

    return ev.flow.each(sep, at)


def _joined(ev: Evaluator, separator: String, items: Array) -> String:
    def item(at: Term) -> String:
        return string_of(ev, items.at(at))

    if separator.size is ZERO and item(items.own_terms()[0]).size is ONE:
        return String.made(str, items.size, lambda at: lowered(item(at).code(ZERO)))

    def start_of(number: Term) -> Term:
        earlier = Window.between(ZERO, number)
        return total([earlier], logic.TRUE, logic.add(item(earlier.variable).size, separator.size))

    def code_at(place: Term) -> Value:
        numbers = Window.between(ZERO, items.size)
        ending_later = Selection((numbers,), logic.less(place, start_of(logic.add(numbers.variable, ONE))))
        [number] = least(ending_later, numbers.variables)
        return joined(item(number), separator).cell(logic.subtract(place, start_of(number)))

    size = logic.ite(logic.less(ZERO, items.size), logic.subtract(start_of(items.size), separator.size), ZERO)
    return String.made(str, size, code_at)


@overloads(*methods("join", str), reads_iterables=True)
def _join(ev: Evaluator, usual: Usual, separator: Value, source: Value, /) -> Value:
    if isinstance(items := sequence_of(ev, source), Seq):
        return usual(separator, items)
    if items.item is ABSENT or classes_of([items.item]) != {str}:
        raise Refusal("any number of items are joined only if all are strings")
    return _joined(ev, string_of(ev, separator), items)


@overloads(*methods("replace", str))
def _replace(ev: Evaluator, usual: Usual, value: Value, old: Value, new: Value, /) -> Value:
    text, unwanted, wanted = (string_of(ev, each) for each in (value, old, new))
    ev.flow.refuse_if(logic.equal(unwanted.size, ZERO), "replacing the empty string is not modelled")
    is_unwanted = partial(logic.equal, unwanted.code(ZERO))
    if unwanted.size is wanted.size is ONE:
        return String.made(
            str,
            text.size,
            lambda at: lowered(logic.ite(is_unwanted(text.code(at)), wanted.code(ZERO), text.code(at))),
        )
    if unwanted.size is ONE and wanted.size is ZERO:
        at = (window := Window.between(ZERO, text.size)).variable
        kept = filtered(window, negate(is_unwanted(text.code(at))), [text.code(at)])
        return String.made(str, kept.size, lambda place: text.cell(*kept.at(place)))
    return _joined(ev, wanted, _pieces(ev, text, unwanted, integer(-1)))
