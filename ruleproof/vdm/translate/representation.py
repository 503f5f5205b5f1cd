"""One value of VDM-SL can be held in several ways. This module changes the way, and never the value.

A whole number may be an `int` or a `Fraction`. A value of a type with `eq` that is no record is held in a
box, a record of one field, so that Python's `==`, sets and maps all use that equality. Where a boxed value
could meet a bare one, and nothing here has made them alike, `Program.note_comparison` refuses the spec.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Clause, Code
from ruleproof.vdm.translate.annotations import named
from ruleproof.vdm.translate.context import Context, Expr
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import ANY, INT, NAT, NAT1, REAL, Box, Type


class _Moves(Enum):
    EITHER_WAY = auto()
    INTO_BOXES = auto()
    INTO_BOXES_THAT_FIT = auto()


def with_whole_numbers(found: Expr, wanted: Type) -> Code:
    pairs = types.aligned_pairs(found.type, wanted)
    is_needed = any(a in (REAL, ANY) and b in (INT, NAT, NAT1) for a, b in pairs)
    return code.call("vdm.whole", found.code) if is_needed else found.code


def unboxed(cx: Context, found: Expr) -> Expr:
    """The value itself, for an operator or a pattern. Its parts stay as they are."""
    return _by_option(cx, found, lambda each: unboxed(cx, content(each)) if _is_box(each) else each)


def content(box: Expr) -> Expr:
    [field] = types.of_kind(box.type, Box)[0].fields
    return Expr(box.code.dot(field.python), field.type)


def held_as(cx: Context, found: Expr, wanted: Type) -> Expr:
    """Boxed where the wanted type has boxes, and only there."""
    return _Change(cx, _Moves.EITHER_WAY).of(found, wanted)


def comparable(cx: Context, values: Sequence[Expr]) -> list[Expr]:
    """If one of the values is of a type with `eq`, the others are taken to be of that type too."""
    return _alike(_Change(cx, _Moves.INTO_BOXES), values)


def alike(cx: Context, values: Sequence[Expr]) -> list[Expr]:
    """For values that are not compared here, and so need not all be of the type with `eq`."""
    found = _alike(_Change(cx, _Moves.INTO_BOXES_THAT_FIT), values)
    if not cx.program.resolver.has_boxes:
        return found
    whole = types.join(each.type for each in found)
    return [held_as(cx, each, ANY) for each in values] if types.clashing_box(whole, whole) else found


def type_test(cx: Context, found: Expr, wanted: Type) -> Code:
    """`is_`, which asks about the value and not about how it is held."""
    if not (types.has_box(found.type) or types.has_box(wanted)):
        cx.program.note_comparison(found.type, wanted)
        function = "isinstance" if isinstance(wanted, types.Record) else "vdm.is_a"
        return code.call(function, with_whole_numbers(found, wanted), named(cx, wanted))
    found, bare = held_as(cx, found, ANY), types.without_boxes(wanted)
    with cx.scope():
        value = Expr(code.name(name := cx.fresh("value")), bare)
        tests = [type_test(cx, value._replace(type=found.type), bare)]
        whole = value._replace(code=with_whole_numbers(value._replace(type=found.type), bare))
        tests.append(code.call("vdm.is_a", held_as(cx, whole, wanted).code, named(cx, wanted)))
    return code.let([(name, found.code)], code.chain("and", tests))


def _alike(change: _Change, values: Sequence[Expr]) -> list[Expr]:
    found = list(values)
    if change.cx.program.resolver.has_boxes:
        for wanted in dict.fromkeys(each.type for each in values if types.has_box(each.type)):
            found = [change.of(each, wanted) for each in found]
    return found


def _is_box(found: Expr) -> bool:
    return isinstance(found.type, Box)


def _by_option(cx: Context, found: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Change the value in a way that depends on which alternative of its type it is of."""
    if not cx.program.resolver.has_boxes:
        return found
    found = cx.as_value(found)
    with cx.scope():
        value = found.code if found.code.is_simple else code.name(cx.fresh("value"))
        before = [Expr(value, each) for each in types.options(found.type)]
        after = list(map(change, before))
    changed = [(old.type, new.code) for old, new in zip(before, after, strict=True) if new is not old]
    if not changed:
        return found
    last = changed.pop()[1] if len(changed) == len(before) else value
    whole = code.conditional([(code.call("vdm.is_a", value, named(cx, a)), b) for a, b in changed], last)
    bindings = [] if value is found.code else [(str(value.doc), found.code)]
    return Expr(code.let(bindings, whole), types.join(each.type for each in after))


class _Change:
    def __init__(self, cx: Context, moves: _Moves) -> None:
        self.cx, self._moves = cx, moves
        self._open: set[tuple[Type, Type]] = set()

    def of(self, found: Expr, wanted: Type) -> Expr:
        if not self.cx.program.resolver.has_boxes or not (types.has_box(found.type) or types.has_box(wanted)):
            return found
        if (pair := (found.type, wanted)) in self._open:
            if found.type == wanted or not types.clashing_box(*pair):
                return found
            raise types.Clash(f"changing between the recursive types {found.type} and {wanted}")
        self._open.add(pair)
        changed = _by_option(self.cx, found, lambda each: self._of_option(each, wanted))
        self._open.remove(pair)
        return changed

    def _of_option(self, found: Expr, wanted: Type) -> Expr:
        if found.type in (options := types.options(wanted)):
            return found
        fitting = [each for each in options if types.overlap(found.type, each)]
        boxes = [each for each in fitting if isinstance(each, Box)]
        if isinstance(found.type, Box) and not any(found.type in types.components(x.content) for x in boxes):
            return self.of(content(found), wanted) if self._moves is _Moves.EITHER_WAY else found
        if boxes and boxes == fitting:
            return self._boxed(found, boxes[0])
        if not found.type.parts() or isinstance(found.type, types.Function) or not fitting:
            return found
        return self._of_parts(found, fitting[0].parts() or (ANY,) * len(found.type.parts()))

    def _boxed(self, found: Expr, box: Box) -> Expr:
        inner = self.of(found, box.content)
        if self._moves is _Moves.INTO_BOXES_THAT_FIT and not types.is_subtype(inner.type, box.content):
            return found
        self.cx.program.note_comparison(inner.type, box.content)
        return Expr(code.call(self.cx.use(box.python), with_whole_numbers(inner, box.content)), box)

    def _of_parts(self, found: Expr, wanted: Sequence[Type]) -> Expr:
        whole, own = found.type, found.type.parts()
        with self.cx.scope():
            names = [self.cx.fresh("part") for _ in own]
            is_tuple = isinstance(whole, types.Product)
            places = [found.code.item(at + 1) if is_tuple else code.name(x) for at, x in enumerate(names)]
            before = list(map(Expr, places, own))
            after = list(map(self.of, before, wanted))
        if all(new is old for old, new in zip(before, after, strict=True)):
            return found
        codes, parts = [each.code for each in after], [each.type for each in after]
        if isinstance(whole, types.Map):
            pairs = code.generator(code.packed(codes), [Clause(", ".join(names), found.code.method("items"))])
            return Expr(code.call("vdm.map_of", pairs), types.Map(parts[0], parts[1]))
        if isinstance(whole, types.Collection):
            items = code.generator(codes[0], [Clause(names[0], found.code)])
            function = "frozenset" if isinstance(whole, types.Set) else "tuple"
            return Expr(code.call(function, items), type(whole)(parts[0], whole.is_nonempty))
        return Expr(code.call("vdm.mk_", *codes), types.Product(tuple(parts)))
