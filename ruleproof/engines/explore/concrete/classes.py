"""Which class a value has."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from types import UnionType

from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.runtime import words
from ruleproof.engines.explore.concrete.values import Flag, Value, Word
from ruleproof.language.maps import Map
from ruleproof.symbolic.state.members import has_listed_metaclass

_HEADS = (
    (tuple, words.TUPLE), (list, words.LIST), (frozenset, words.FROZENSET), (set, words.SET),
    (dict, words.DICT), (dict, words.DICT | words.UNORDERED), (Map, words.MAP),
)  # fmt: skip


def has_tag(code: Code, word: str, tag: int, mask: int = 7) -> str:
    return code.compare("eq", code.emit(f"and i64 {word}, {mask}"), tag)


def is_atom_among(code: Code, word: str, first: int, count: int) -> str:
    offset = code.emit(f"sub i64 {word}, {first << 3}")
    return code.emit(f"and i1 {has_tag(code, word, words.ATOM)}, {code.compare('ult', offset, count << 3)}")


def _tests(code: Code, word: str) -> Iterator[tuple[type, Callable[[], str]]]:
    yield int, partial(has_tag, code, word, 1, 1)
    yield bool, partial(has_tag, code, word, words.FALSE)
    yield str, partial(has_tag, code, word, words.TEXT)
    for cls, head in (*_HEADS, *((each.cls, each.head) for each in code.catalog.layouts.values())):
        yield cls, partial(code.holds, words.has_head, word, head)
    for cls, run in groupby(enumerate(code.catalog.atoms), lambda each: type(each[1])):
        numbers = [at for at, _ in run]
        yield cls, partial(is_atom_among, code, word, numbers[0], len(numbers))


def is_instance(code: Code, value: Value, classes: tuple[object, ...]) -> str:
    flat = tuple(x for each in classes for x in (each.__args__ if isinstance(each, UnionType) else (each,)))
    plain = tuple(each for each in flat if isinstance(each, type) and has_listed_metaclass(each))
    if plain != flat:
        return code.truth(code.refuse("`isinstance` with anything but plain classes"))
    if object in plain:
        code.word(value)
        return "true"

    def build(code: Code, given: list[Word]) -> Value:
        word = given[0].operand
        passing = [test for cls, test in _tests(code, word) if issubclass(cls, plain)]
        found = code.disjunction(passing)
        with code.when(code.negated(found)):
            code.demand(code.negated(code.holds(words.is_a, word, words.OPAQUE)))
        return Flag(found)

    name = code.program.dispatcher(("isinstance", plain), 1, build, is_inlined=True)
    return code.compare("eq", code.invoke(name, [value]).operand, words.TRUE)
