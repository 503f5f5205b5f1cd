"""Makes records, and finds the members of enums by their values."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from ruleproof.declarations.contracts import is_invariant_wrapper
from ruleproof.declarations.lazy import signature_of
from ruleproof.engines.explore.concrete.catalog import MISSING, Layout
from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.contracts import check_record
from ruleproof.engines.explore.concrete.runtime import comparing, operators, words
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.engines.explore.concrete.values import Known, Value, Word
from ruleproof.runtime.instrumentation import is_invariant_watcher


def member_with(code: Code, cls: Any, value: Value) -> Value:
    """A call of an enum."""
    try:
        by_value = {key: each for each in cls for key in (each.value, each)}
    except TypeError:
        return code.refuse(f"{cls.__name__}, whose values cannot be hashed,")
    return code.checked(operators.item_at, Known(by_value), value)


def constructed(code: Code, cls: type, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    try:
        layout = code.catalog.layout(cls)
        given = dict(signature_of(cls).bind(*args, **kwargs).arguments)
    except NotCompiled as problem:
        return code.refuse(problem)
    except TypeError:
        return code.give_up()
    fields = [given[name] if name in given else _default(code, cls, name) for name in layout.fields]
    return _made(code, layout, fields)


def _default(code: Code, cls: type, name: str) -> Value:
    field = vars(cls).get("__dataclass_fields__", {}).get(name)
    if field is not None and field.default_factory is not dataclasses.MISSING:
        return code.call(Known(field.default_factory), [])
    return Known(inspect.signature(cls).parameters[name].default)


def _made(code: Code, layout: Layout, fields: Sequence[Value]) -> Value:
    cls, catalog = layout.cls, code.catalog
    maker = catalog.member(cls, "__new__" if issubclass(cls, tuple) else "__init__")
    maker, finisher = getattr(maker, "__func__", maker), catalog.member(cls, "__post_init__")
    is_checked = is_invariant_watcher(maker)
    if is_invariant_wrapper(maker) or (is_checked != catalog.checks_types and not _is_the_toolkits(cls)):
        return code.refuse(f"{cls.__name__}, which is checked in another way than the rest,")
    if finisher is MISSING and not catalog.checks_types:
        return code.allocated(layout.head, fields)

    def build(code: Code, given: list[Word]) -> Value:
        record = code.allocated(layout.head, given)
        if finisher is not MISSING:
            code.word(code.call(Known(finisher), [record]))
        if catalog.checks_types:
            code.demand(code.holds(comparing.is_hashable, record, words.DEEPEST))
            check_record(code, record, cls, dict(zip(layout.fields, given, strict=True)))
        return record

    return code.invoke(code.program.dispatcher(layout, len(fields), build), fields)


def _is_the_toolkits(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "ruleproof" and "._games." not in cls.__module__


def replaced(code: Code, record: Value, changes: Mapping[str, Value], *, is_named_tuple: bool) -> Value:
    """`dataclasses.replace`, or the `_replace` of a named tuple."""

    def build(code: Code, given: list[Word]) -> Value:
        word, new = given[0].operand, dict(zip(names, given[1:], strict=True))

        def cases(finish: Any) -> None:
            for layout in list(code.catalog.layouts.values()):
                if issubclass(layout.cls, tuple) == is_named_tuple and new.keys() <= set(layout.fields):
                    with code.when(code.holds(words.has_head, word, layout.head)):
                        old = (code.field(word, at) for at in range(len(layout.fields)))
                        fields = dict(zip(layout.fields, old, strict=True)) | new
                        finish(_made(code, layout, list(fields.values())))

        return code.joining(cases)

    names = tuple(changes)
    name = code.program.dispatcher(("replace", is_named_tuple, names), 1 + len(names), build)
    return code.invoke(name, [record, *changes.values()])
