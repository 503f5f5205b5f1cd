"""The methods of short strings that search them for a part."""

from __future__ import annotations

from ruleproof import logic
from ruleproof.logic import TRUE, Term, integer, negate
from ruleproof.symbolic.datamodel.indexes import as_index, from_either_end
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.parameters import Size
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import merge
from ruleproof.symbolic.state.values import ONE, ZERO, Value, lowered, term_of
from ruleproof.symbolic.stdlib.strings import cuts
from ruleproof.symbolic.stdlib.strings.declaring import Short, part_for, string_method
from ruleproof.symbolic.values.letters import Letters, letters_of
from ruleproof.symbolic.values.sequences import Seq, tuple_of


def _range(ev: Evaluator, text: Letters, start: Value, end: Value) -> tuple[Term, Term]:
    """Unlike that of a slice, the start may lie past the end of the string."""

    def place(value: Value, default: Term) -> Term:
        def given(option: Value) -> Term:
            return logic.maximum(from_either_end(as_index(ev, option), text.size), ZERO)

        return ev.flow.test_each(value, lambda option: default if option is None else given(option))

    return place(start, ZERO), logic.minimum(place(end, text.size), text.size)


def _places(text: Letters, part: Letters, start: Term, end: Term) -> list[Term]:
    return [
        logic.all_of(
            [hit, logic.at_most(start, integer(at)), logic.at_most(logic.add(integer(at), part.size), end)]
        )
        for at, hit in enumerate(text.places_of(part))
    ]


def _outermost(name: str, places: list[Term]) -> Term:
    """The first of the places, or for a method whose name starts with r, the last. It is -1 for none."""
    return cuts.last_place(places) if name[0] == "r" else cuts.first_places(places, integer(-1))[0]


@string_method("find", "rfind", "index", "rindex")
def _find(
    name: str, ev: Evaluator, text: Short, wanted: Value, start: Value = None, end: Value = None, /
) -> Value:
    places = _places(text, part_for(ev, text, wanted), *_range(ev, text, start, end))
    if name.endswith("index"):
        ev.flow.fail_if(negate(logic.any_of(places)), ValueError)
    return lowered(_outermost(name, places))


@string_method("count")
def _count(
    name: str, ev: Evaluator, text: Short, wanted: Value, start: Value = None, end: Value = None, /
) -> Value:
    part = part_for(ev, text, wanted)
    places = _places(text, part, *_range(ev, text, start, end))
    found = [cuts.Cut(hit, logic.add(integer(at), part.size)) for at, hit in enumerate(places)]
    return lowered(cuts.count_of(cuts.apart(found)))


def _has_affix(text: Letters, part: Letters, start: Term, end: Term, *, is_suffix: bool) -> Term:
    place = logic.subtract(end, part.size) if is_suffix else start
    places = enumerate(_places(text, part, start, end))
    return logic.any_of(logic.both(logic.equal(place, integer(at)), hit) for at, hit in places)


@string_method("startswith", "endswith")
def _affix_test(
    name: str, ev: Evaluator, text: Short, wanted: Value, start: Value = None, end: Value = None, /
) -> Value:
    bounds = _range(ev, text, start, end)

    def has(option: Value) -> Term:
        form = form_of(ev, option)
        parts = form.pairs if isinstance(form, Seq) and form.cls is tuple else [(TRUE, option)]
        return logic.any_of(
            logic.both(guard, _has_affix(text, part_for(ev, text, part), *bounds, is_suffix=name[0] == "e"))
            for guard, part in parts
        )

    return lowered(ev.flow.test_each(wanted, has))


@string_method("removeprefix", "removesuffix")
def _remove_affix(name: str, ev: Evaluator, text: Short, wanted: Value, /) -> Value:
    part, is_suffix = part_for(ev, text, wanted), name == "removesuffix"
    rest = text.window(ZERO if is_suffix else part.size, logic.subtract(text.size, part.size))
    return merge(_has_affix(text, part, ZERO, text.size, is_suffix=is_suffix), rest.lowered(), text.lowered())


@string_method("partition", "rpartition")
def _partition(name: str, ev: Evaluator, text: Short, wanted: Value, /) -> Value:
    part = part_for(ev, text, letters_of(ev, wanted))
    ev.flow.fail_if(negate(part.has(0)), ValueError)
    middle = part.only_if(is_found := logic.any_of(places := text.places_of(part)))
    start = logic.ite(is_found, _outermost(name, places), ZERO if name[0] == "r" else text.size)
    after = text.between(logic.add(start, middle.size), text.size)
    return tuple_of(text.between(ZERO, start).lowered(), middle.lowered(), after.lowered())


@string_method("replace")
def _replace(name: str, ev: Evaluator, text: Short, old: Value, new: Value, most: Size = -1, /) -> Value:
    unwanted, wanted = part_for(ev, text, old), letters_of(ev, new, text.cls)
    found = cuts.apart(cuts.cuts_at(text, unwanted), term_of(most))
    if unwanted.size is wanted.size is ONE:
        codes = [
            logic.ite(cut.is_there, wanted.codes[0], c) for cut, c in zip(found, text.codes, strict=False)
        ]
        return Letters.made(text.cls, text.size, codes).lowered()
    return cuts.replaced(ev, text, found, lambda at: wanted).lowered()
