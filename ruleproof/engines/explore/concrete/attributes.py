"""Attributes, methods, and calls of functions that are values.

Each is a dispatcher, with a case for every class or function in the program that it could apply to.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from ruleproof.declarations.lazy import signature_of
from ruleproof.engines.explore.concrete import prelude, records, streams
from ruleproof.engines.explore.concrete.catalog import MISSING
from ruleproof.engines.explore.concrete.classes import has_tag, is_atom_among
from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.runtime import operators, sequences, sets, words
from ruleproof.engines.explore.concrete.runtime.words import DICT, LIST, MAP, MAPPING, SEQUENCE, SET, SET_LIKE
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.engines.explore.concrete.values import Known, Stream, Value, Word
from ruleproof.language.maps import Map

Finish = Callable[[Value], None]
_FIELD_OF_NAMED_TUPLE = "_tuplegetter"

_KERNELS: dict[tuple[str, int], tuple[Callable[..., int], tuple[object, ...]]] = {
    ("count", SEQUENCE): (sequences.sequence_count, ()),
    ("index", SEQUENCE): (sequences.sequence_index, ()),
    ("append", LIST): (sequences.list_append, ()),
    ("extend", LIST): (sequences.list_extend, ()),
    ("insert", LIST): (sequences.list_insert, ()),
    ("pop", LIST): (sequences.list_pop, (-1,)),
    ("add", SET): (sets.set_add, ()),
    ("discard", SET): (sets.set_discard, ()),
    ("get", MAPPING): (sets.mapping_get, (None,)),
}
"""The methods of the objects whose heads have these flags, with the defaults of their last parameters."""

_IN_PYTHON: dict[tuple[str, int], Callable[..., object]] = {
    ("union", SET_LIKE): prelude.union,
    ("intersection", SET_LIKE): prelude.intersection,
    ("difference", SET_LIKE): prelude.difference,
    ("isdisjoint", SET_LIKE): prelude.isdisjoint,
    ("issubset", SET_LIKE): prelude.issubset,
    ("issuperset", SET_LIKE): prelude.issuperset,
    ("update", SET): prelude.update_set,
    ("remove", SET): prelude.remove_from_set,
    ("copy", SET): prelude.copy_set,
    ("remove", LIST): prelude.remove_from_list,
    ("copy", LIST): prelude.copy_list,
    ("reverse", LIST): prelude.reverse,
    ("copy", DICT): prelude.copy_dict,
    ("setdefault", DICT): prelude.setdefault,
}
_OF_TEXTS = ("upper", "lower", "isupper", "islower", "isdigit", "isalpha")
"""These methods are tables over the strings that the program has."""


def _built_in(code: Code, word: str, name: str) -> Iterator[tuple[str, int]]:
    """Yield the keys of the methods with this name, each inside a test that the object has it."""
    for key in (each for each in (*_KERNELS, *_IN_PYTHON) if each[0] == name):
        with code.when(code.holds(words.has_flags, word, key[1])):
            yield key


def _owners(code: Code, word: str, name: str) -> Iterator[tuple[type, Any]]:
    """Yield each class that has a member of this name, and the member, inside a test for its instances."""
    catalog = code.catalog
    for cls, head in ((Map, MAP), *((each.cls, each.head) for each in list(catalog.layouts.values()))):
        if (member := catalog.member(cls, name)) is not MISSING:
            with code.when(code.holds(words.has_head, word, head)):
                yield cls, member
    for cls, run in groupby(enumerate(list(catalog.atoms)), lambda each: type(each[1])):
        if issubclass(cls, enum.Enum) and (member := catalog.member(cls, name)) is not MISSING:
            numbers = [at for at, _ in run]
            with code.when(is_atom_among(code, word, numbers[0], len(numbers))):
                yield cls, member


def _of_member(code: Code, atom: object, name: str) -> Any:
    """What a member of an enum holds itself under this name, or `MISSING`."""
    if not isinstance(atom, enum.Enum):
        return MISSING
    shared = code.catalog.member(type(atom), name)
    if name in ("value", "name") and shared is vars(enum.Enum)[name]:
        return code.catalog.read(vars(atom), f"_{name}_")
    is_hidden = hasattr(type(shared), "__set__") or hasattr(type(shared), "__delete__")
    return MISSING if is_hidden else code.catalog.read(vars(atom), name)


def _own_attribute(code: Code, word: str, name: str, finish: Finish) -> None:
    """The cases in which the value itself holds the attribute."""
    catalog = code.catalog
    for layout in (each for each in list(catalog.layouts.values()) if name in each.fields):
        shared = type(catalog.member(layout.cls, name))
        with code.when(code.holds(words.has_head, word, layout.head)):
            is_plain = shared is MemberDescriptorType or shared.__name__ == _FIELD_OF_NAMED_TUPLE
            if not is_plain and (hasattr(shared, "__set__") or hasattr(shared, "__delete__")):
                code.give_up()
            finish(code.field(word, layout.fields.index(name)))
    held = {
        at: x
        for at, atom in enumerate(list(catalog.atoms))
        if (x := _of_member(code, atom, name)) is not MISSING
    }
    small = {at: found for at, value in held.items() if (found := _word_of(code, value))}
    if small:
        first, count = min(small), max(small) - min(small) + 1
        table = code.module.table(64, tuple(small.get(first + at, 0) for at in range(count)))
        with code.when(is_atom_among(code, word, first, count)):
            offset = code.emit(f"sub i64 {code.emit(f'lshr i64 {word}, 3')}, {first}")
            found_there = code.load(code.cell(table, offset))
            with code.when(code.compare("ne", found_there, 0)):
                finish(Word(found_there))
    for at in sorted(held.keys() - small.keys()):
        with code.when(code.compare("eq", word, at << 3 | words.ATOM)):
            finish(Known(held[at]))


def _word_of(code: Code, value: object) -> int | None:
    try:
        return code.catalog.word(value)
    except NotCompiled:
        return None


def attribute(code: Code, owner: Value, name: str) -> Value:
    if isinstance(owner, Known) and isinstance(owner.value, ModuleType | type):
        return _static(code, owner.value, name)

    def build(code: Code, given: list[Word]) -> Value:
        word = given[0].operand

        def bound() -> Value:
            code.program.bound_methods[name] = None
            return code.allocated(words.BOUND_METHOD, [Known(name), *given])

        def cases(finish: Finish) -> None:
            _own_attribute(code, word, name, finish)
            for cls, member in _owners(code, word, name):
                if cls is Map and name == "_items":
                    finish(given[0])
                elif type(member) is property and member.fget is not None:
                    finish(code.call(Known(member.fget), given))
                elif type(member) is FunctionType:
                    finish(bound())
                elif not hasattr(type(member), "__get__"):
                    finish(Known(member))
                elif not issubclass(cls, tuple) or member is not vars(tuple).get(name):
                    code.give_up()
            for _ in _built_in(code, word, name):
                finish(bound())

        return code.joining(cases)

    return code.invoke(code.program.dispatcher(("attribute", name), 1, build, is_inlined=True), [owner])


def _static(code: Code, owner: ModuleType | type, name: str) -> Value:
    catalog = code.catalog
    if isinstance(owner, enum.EnumType) and name in owner.__members__:
        return Known(owner[name])
    found = catalog.read(vars(owner), name) if isinstance(owner, ModuleType) else catalog.member(owner, name)
    if isinstance(owner, type) and type(found) is staticmethod:
        found = found.__func__
    is_descriptor = hasattr(type(found), "__get__") and type(found) is not FunctionType
    if found is MISSING or hasattr(type(owner), name) or (isinstance(owner, type) and is_descriptor):
        return code.refuse(f"{owner.__name__}.{name}")
    return Known(found)


def call_method(
    code: Code, owner: Value, name: str, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Value:
    if name in ("keys", "values", "items") and not args and not kwargs:
        return streams.view_of(code, owner, name)
    if name == "_replace" and not args:
        return records.replaced(code, owner, kwargs, is_named_tuple=True)
    if name == "extend" and len(args) == 1 and isinstance(args[0], Stream) and not kwargs:
        target = Word(code.word(owner))
        code.demand(code.holds(words.may_change, target, SEQUENCE))
        streams.each(code, args[0], streams.pushing(code, target))
        return Known(None)
    count, keywords = len(args), tuple(kwargs)

    def build(code: Code, given: list[Word]) -> Value:
        receiver, positional = given[0], given[1 : 1 + count]
        named = dict(zip(keywords, given[1 + count :], strict=True))
        return code.joining(partial(_methods, code, receiver, name, positional, named))

    key = "method", name, count, keywords
    dispatcher = code.program.dispatcher(key, 1 + count + len(keywords), build, is_inlined=True)
    return code.invoke(dispatcher, [owner, *args, *kwargs.values()])


def _methods(
    code: Code, receiver: Word, name: str, args: list[Word], kwargs: dict[str, Word], finish: Finish
) -> None:
    word = receiver.operand
    _own_attribute(code, word, name, lambda function: finish(code.call(function, args, kwargs)))
    for cls, member in _owners(code, word, name):
        if type(member) is FunctionType and not (cls is Map and (name, MAPPING) in _KERNELS):
            finish(code.call(Known(member), [receiver, *args], kwargs))
        elif type(member) is staticmethod:
            finish(code.call(Known(member.__func__), args, kwargs))
        elif cls is not Map and member is not vars(tuple).get(name):
            code.give_up()
    for key in _built_in(code, word, name) if not kwargs else ():
        if key in _IN_PYTHON:
            finish(code.call(Known(_IN_PYTHON[key]), [receiver, *args]))
            continue
        kernel, defaults = _KERNELS[key]
        if 0 <= (missing := kernel.__code__.co_argcount - 2 - len(args)) <= len(defaults):
            finish(code.checked(kernel, receiver, *args, *map(Known, defaults[len(defaults) - missing :])))
    if name in _OF_TEXTS and not args and not kwargs:
        with code.when(has_tag(code, word, words.TEXT)):
            table = {each: getattr(each, name)() for each in code.catalog.texts.values()}
            finish(code.checked(operators.item_at, Known(table), receiver))


def call_value(code: Code, callee: Value, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Call a function or a bound method that is known only at run time."""
    count, keywords = len(args), tuple(kwargs)

    def build(code: Code, given: list[Word]) -> Value:
        word, positional = given[0].operand, given[1 : 1 + count]
        named = dict(zip(keywords, given[1 + count :], strict=True))

        def cases(finish: Finish) -> None:
            for at, atom in enumerate(list(code.catalog.atoms)):
                if type(atom) is FunctionType and _accepts(atom, positional, named):
                    with code.when(code.compare("eq", word, at << 3 | words.ATOM)):
                        finish(code.call(Known(atom), positional, named))
            code.demand(code.holds(words.has_head, word, words.BOUND_METHOD))
            for name in list(code.program.bound_methods):
                with code.when(code.compare("eq", code.item(word, 0).operand, code.word(Known(name)))):
                    finish(call_method(code, code.item(word, 1), name, positional, named))

        return code.joining(cases)

    name = code.program.dispatcher(("call", count, keywords), 1 + count + len(keywords), build)
    return code.invoke(name, [callee, *args, *kwargs.values()])


def _accepts(function: FunctionType, args: Sequence[Value], kwargs: Mapping[str, Value]) -> bool:
    try:
        signature_of(function).bind(*args, **kwargs)
    except TypeError:
        return False
    return True
