"""Types as Python annotations."""

from __future__ import annotations

import re

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.translate.context import Context
from ruleproof.vdm.translate.program import Chunk, Phase, Program
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import Alias, Defined, Quote, Type

_BASIC = {
    **{"bool": "bool", "nat1": "Nat1", "nat": "Nat", "int": "int", "real": "Fraction"},
    **{"char": "vdm.Char", "token": "vdm.Token", "nil": "None", "()": "None", "?": "Any"},
}


def quote(program: Program, text: str) -> Code:
    return code.name(
        f"{program.closed_quotes.get(text, program.quote_class)}.{program.quotes.of(text, text)}"
    )


def subscripted(head: str, *parts: Code) -> Code:
    return code.display(f"{head}[", parts, "]")


def annotation(cx: Context, type_: Type, defining: Alias | None = None) -> Code:
    """While an alias is being defined, Python cannot name it, so a type that refers to it is deferred."""

    def inner(part: Type) -> Code:
        return annotation(cx, part, defining)

    cx.program.note_comparison(type_, type_)
    match type_:
        case types.Basic(name):
            cx.program.must_be_mixed |= type_ == types.ANY and not cx.module.is_library
            return code.name("vdm.Truth" if type_ == types.BOOL and cx.program.is_mixed else _BASIC[name])
        case Defined():
            if isinstance(type_, Alias) and any(each is defining for each in types.components(type_)):
                return code.call("vdm.later", code.function((), code.name(type_.python)))
            return cx.use(type_.python)
        case Quote(name):
            return subscripted("Literal", quote(cx.program, name))
        case types.Union(options):
            quotes = [quote(cx.program, each.name) for each in options if isinstance(each, Quote)]
            others = [each for each in options if not isinstance(each, Quote)]
            others.sort(key=lambda each: each == types.NIL)
            parts = [*([subscripted("Literal", *quotes)] if quotes else []), *map(inner, others)]
            return code.chain("|", parts) if parts else code.name("NoReturn")
        case types.Collection(element, is_nonempty):
            is_set = isinstance(type_, types.Set)
            item = inner(element)
            plain = subscripted("frozenset", item) if is_set else subscripted("tuple", item, code.name("..."))
            if not is_set and types.ANY in types.options(element):
                plain = with_invariant(plain, code.name("vdm.is_sequence"))
            return subscripted("Annotated", plain, code.name("MinLen(1)")) if is_nonempty else plain
        case types.Map(key, value, is_injective):
            plain = subscripted("Map", inner(key), inner(value))
            return with_invariant(plain, code.name("vdm.is_injective")) if is_injective else plain
        case types.Product(items):
            return subscripted("vdm.Product", *map(inner, items))
    assert isinstance(type_, types.Function)
    parameters = code.display("[", list(map(inner, type_.parameters)), "]")
    return subscripted("Callable", parameters, inner(type_.result))


def with_invariant(base: Code, predicate: Code, bounds: Code | None = None) -> Code:
    return subscripted("Annotated", base, *filter(None, [bounds]), code.call("vdm.Invariant", predicate))


def named(cx: Context, type_: Type) -> Code:
    """Give the type as a name, for use inside a function. A compound type gets an alias in the module."""
    if isinstance(type_, types.Basic | Defined):
        return annotation(cx, type_)
    program = cx.program
    if type_ not in program.annotations:
        text = str(type_).replace("[", "optional ").replace("|", "or").replace("*", "and")
        wanted = "".join(each[0].upper() + each[1:] for each in re.findall(r"\w+", text))[:40] or "Type"
        python = program.annotations[type_] = program.resolver.globals.of(type_, wanted)
        own = type(cx)(program, cx.module, {}, python, set())
        own.block.add(cx.module.at, python, " = ", annotation(own, type_).alone)
        program.chunks.append(Chunk(Phase.TYPE, cx.module.at, own.block, [python], own.uses, own.uses))
    return cx.use(program.annotations[type_])
