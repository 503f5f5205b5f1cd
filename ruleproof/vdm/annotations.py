"""Types as Python annotations."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ruleproof.vdm import code, types
from ruleproof.vdm.code import Code
from ruleproof.vdm.layout import Block
from ruleproof.vdm.program import Chunk, Phase, Program
from ruleproof.vdm.types import Alias, Defined, Quote, Type

if TYPE_CHECKING:
    from ruleproof.vdm.context import Context

_BASIC = {
    **{"bool": "bool", "nat1": "Nat1", "nat": "Nat", "int": "int", "real": "Fraction"},
    **{"char": "vdm.Char", "token": "vdm.Token", "nil": "None", "()": "None", "?": "Any"},
}


def quote(program: Program, text: str) -> Code:
    return code.name(f"Quote.{program.quotes.of(text, text)}")


def subscripted(head: str, *parts: Code) -> Code:
    return code.display(f"{head}[", parts, "]")


def annotation(cx: Context, meant: Type, defining: Alias | None = None) -> Code:
    """In an alias's own definition, what leads back to it cannot be named yet."""

    def inner(part: Type) -> Code:
        return annotation(cx, part, defining)

    cx.program.meet(meant, meant)
    match meant:
        case types.Basic(name):
            cx.program.has_met |= meant == types.ANY and not cx.module.is_library
            return code.name("vdm.Truth" if meant == types.BOOL and cx.program.is_mixed else _BASIC[name])
        case Defined():
            if isinstance(meant, Alias) and any(each is defining for each in types.inside(meant)):
                return code.call("vdm.later", code.function((), code.name(meant.python)))
            return cx.use(meant.python)
        case Quote(name):
            return subscripted("Literal", quote(cx.program, name))
        case types.Union(options):
            quotes = [quote(cx.program, each.name) for each in options if isinstance(each, Quote)]
            others = sorted(
                (each for each in options if not isinstance(each, Quote)), key=lambda each: each == types.NIL
            )
            parts = [*([subscripted("Literal", *quotes)] if quotes else []), *map(inner, others)]
            return code.chain("|", parts) if parts else code.name("NoReturn")
        case types.Collection(element, is_filled):
            is_set = isinstance(meant, types.Set)
            plain = subscripted(
                "frozenset" if is_set else "tuple", inner(element), *[code.name("...")] * (not is_set)
            )
            if not is_set and types.ANY in types.options(element):
                plain = with_invariant(plain, code.name("vdm.is_sequence"))
            return subscripted("Annotated", plain, code.name("MinLen(1)")) if is_filled else plain
        case types.Map(key, value, is_injective):
            plain = subscripted("Map", inner(key), inner(value))
            return with_invariant(plain, code.name("vdm.is_injective")) if is_injective else plain
        case types.Product(items):
            return subscripted("vdm.Product", *map(inner, items))
    assert isinstance(meant, types.Function)
    return subscripted(
        "Callable", code.display("[", list(map(inner, meant.parameters)), "]"), inner(meant.result)
    )


def with_invariant(base: Code, predicate: Code, bounds: Code | None = None) -> Code:
    return subscripted("Annotated", base, *filter(None, [bounds]), code.call("vdm.Invariant", predicate))


def named(cx: Context, meant: Type) -> Code:
    """For use inside a function, where a type has to be a name."""
    if isinstance(meant, types.Basic | Defined):
        return annotation(cx, meant)
    program = cx.program
    if meant not in program.annotations:
        words = re.findall(
            r"\w+", str(meant).replace("[", "optional ").replace("|", "or").replace("*", "and")
        )
        wanted = "".join(each[0].upper() + each[1:] for each in words)[:40] or "Type"
        python = program.annotations[meant] = program.resolver.globals.of(meant, wanted)
        own, block = type(cx)(program, cx.module, {}, python, set()), Block()
        block.add(cx.module.at, python, " = ", annotation(own, meant).alone)
        program.chunks.append(Chunk(Phase.TYPE, cx.module.at, block, [python], own.uses, own.uses))
    return cx.use(program.annotations[meant])
