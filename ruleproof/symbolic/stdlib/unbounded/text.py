"""The methods of strings of any length that search or cut them, and `ord`, `chr` and `str`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ruleproof import logic
from ruleproof.logic import Term, integer, negate
from ruleproof.logic.binders.orders import Selection, least
from ruleproof.symbolic.datamodel.cases import cases_of
from ruleproof.symbolic.datamodel.indexes import as_index
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.unbounded.gathering import only_form
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, classes_of, merge
from ruleproof.symbolic.state.values import ONE, ZERO, Refusal, Value, lowered
from ruleproof.symbolic.stdlib.unbounded.overloads import F, Usual, methods, overloads
from ruleproof.symbolic.values.sequences import Seq, tuple_of
from ruleproof.symbolic.values.unbounded.strings import CODE_POINTS, String


def string_of(ev: Evaluator, value: Value) -> String:
    if classes_of([value := only_form(ev, value)]) != {str} or isinstance(value, Union):
        raise Refusal("this method of a string of any length is modelled for plain strings")
    return String.converted(form_of(ev, value))


def _of_a_part(*names: str) -> Callable[[F], F]:
    """Registers a model of methods that take one other string. It gets the name and both strings."""

    def register(run: F) -> F:
        def model(name: str, ev: Evaluator, usual: Usual, text: Value, part: Value, /) -> Value:
            return ev.flow.each(part, lambda each: run(ev, name, string_of(ev, text), string_of(ev, each)))

        for name in names:
            overloads(*methods(name, str))(partial(model, name))
        return run

    return register


def _has_affix(text: String, part: String, *, is_suffix: bool) -> Term:
    place = logic.subtract(text.size, part.size) if is_suffix else ZERO
    return logic.both(logic.at_most(ZERO, place), text.has_at(place, part))


def _affix_test(name: str) -> None:
    @overloads(*methods(name, str))
    def model(ev: Evaluator, usual: Usual, text: Value, wanted: Value, /) -> Value:
        def has(option: Value) -> Term:
            form = form_of(ev, option)
            parts = form.pairs if isinstance(form, Seq) and form.cls is tuple else [(logic.TRUE, option)]
            test = partial(_has_affix, string_of(ev, text), is_suffix=name == "endswith")
            return logic.any_of(
                logic.both(g, ev.flow.test_each(p, lambda x: test(string_of(ev, x)))) for g, p in parts
            )

        return lowered(ev.flow.test_each(wanted, has))


_affix_test("startswith")
_affix_test("endswith")


@_of_a_part("removeprefix", "removesuffix")
def _remove_affix(ev: Evaluator, name: str, text: String, part: String) -> Value:
    is_suffix = name == "removesuffix"
    rest = text.window(ZERO if is_suffix else part.size, logic.subtract(text.size, part.size))
    return merge(_has_affix(text, part, is_suffix=is_suffix), rest, text)


def _outermost(places: Selection, name: str) -> Term:
    """The first of the places, or for a method whose name starts with r, the last."""
    return least(places, [logic.scale(-1 if name[0] == "r" else 1, *places.variables)])[0]


@_of_a_part("find", "rfind", "index", "rindex")
def _find(ev: Evaluator, name: str, text: String, part: String) -> Value:
    place = _outermost(places := text.places_of(part), name)
    if name.endswith("find"):
        return lowered(logic.ite(places.any(), place, integer(-1)))
    ev.flow.fail_if(negate(places.any()), ValueError)
    return lowered(place)


@_of_a_part("partition", "rpartition")
def _partition(ev: Evaluator, name: str, text: String, part: String) -> Value:
    ev.flow.fail_if(logic.equal(part.size, ZERO), ValueError)
    end = logic.add(place := _outermost(places := text.places_of(part), name), part.size)
    found = text.window(ZERO, place), part, text.window(end, logic.subtract(text.size, end))
    missing = ("", "", text) if name[0] == "r" else (text, "", "")
    return tuple_of(*map(partial(merge, places.any()), found, missing))


@_of_a_part("count")
def _count(ev: Evaluator, name: str, text: String, part: String) -> Value:
    ev.flow.refuse_if(
        negate(logic.equal(part.size, ONE)), "in a string of any length, only one letter is counted"
    )
    return lowered(text.places_of(String.of_letter(part.code(ZERO))).size)


@overloads(ord)
def _ord(ev: Evaluator, usual: Usual, value: Value, /) -> Value:
    def code(option: Value) -> Value:
        text = string_of(ev, option)
        ev.flow.fail_if(negate(logic.equal(text.size, ONE)), TypeError)
        return lowered(text.code(ZERO))

    return ev.flow.each(value, code)


@overloads(chr, reads_iterables=True)
def _chr(ev: Evaluator, usual: Usual, value: Value, /) -> Value:
    if classes_of([value]) != {int} or cases_of(value, 1) is not None:
        return usual(value)
    code = as_index(ev, value)
    ev.flow.refuse_if(
        negate(logic.within(code, *CODE_POINTS[:2])), "chr may be given a number that is no code point"
    )
    return String.of_letter(code)
