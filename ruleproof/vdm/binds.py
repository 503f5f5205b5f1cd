"""Binds, as the clauses of a Python comprehension."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ruleproof.vdm import code, conversions, guards, operators, types
from ruleproof.vdm.annotations import named
from ruleproof.vdm.code import Clause, Code
from ruleproof.vdm.meanings import Expr
from ruleproof.vdm.modules import bound_words
from ruleproof.vdm.patterns import Match
from ruleproof.vdm.syntax import Node, VdmError

if TYPE_CHECKING:
    from ruleproof.vdm.context import Context


def in_any_order(cx: Context, members: Code) -> Code:
    """A run takes the members of a set in one order, so that it can be repeated."""
    return code.call("vdm.in_order", members) if cx.program.is_run else members


def turns(cx: Context, members: Code) -> Code:
    """The members of a set for `for all` or `||`, in every order."""
    cx.note_choice()
    return code.call("vdm.in_order" if cx.program.is_run else "vdm.any_order", members)


def source_of(cx: Context, bind: Node) -> Expr:
    """What to go through, with the type of its members."""
    last = bind.parts[-1]
    if bind.kind == "type_bind":
        return Expr(code.call("vdm.values", named(cx, cx.type(last))).located(last.at), cx.type(last))
    if bind.kind == "set_bind":
        return operators.set_members(cx, last)
    return conversions.members(cx, cx.value(last), last, types.Seq)


def guarded_source(
    cx: Context, binds: Sequence[Node], bind: Node, pattern: Node, guard: Node | None
) -> Expr | None:
    """For a name that is bound to a type: the only values at which the guard can hold."""
    if bind.kind != "type_bind" or pattern.kind != "name_pattern" or guard is None:
        return None
    bound = [word.text for each in binds for part in each.parts[:-1] for word in bound_words(part)]
    numbers = [
        part.text
        for each in binds
        if each.kind == "type_bind" and types.is_subtype(cx.type(each.parts[-1]), types.REAL)
        for part in each.parts[:-1]
    ]
    found = guards.candidates(cx, pattern.text, meant := cx.type(bind.parts[-1]), guard, bound, numbers)
    return found and Expr(found, meant)


def sources_of(cx: Context, binds: Sequence[Node], guard: Node | None) -> list[Expr]:
    """One for each pattern."""
    return [
        guarded_source(cx, binds, bind, pattern, guard) or source_of(cx, bind)
        for bind in binds
        for pattern in bind.parts[:-1]
    ]


class Binds:
    """Its names are in scope once this has been made."""

    def __init__(
        self, cx: Context, binds: Sequence[Node], sources: Sequence[Expr], *, names_members: bool = False
    ) -> None:
        self.match = Match(cx)
        for pattern, source in zip(
            (each for bind in binds for each in bind.parts[:-1]), sources, strict=True
        ):
            self.match.each(pattern, source, names_members=names_members)
        self._bindings = self.match.declare()

    def clauses(self, condition: Code | None = None) -> list[Clause]:
        """To be asked for last, when it is known which names are used."""
        used = [(variable, value) for variable, value in self._bindings if variable.is_used]
        clauses = list(self.match.steps)
        if used:
            row = used[0][1] if len(used) == 1 else code.tuple_of(*(value for _, value in used))
            clauses.append(Clause(", ".join(each.python for each, _ in used), code.display("[", [row], "]")))
        return clauses if condition is None else [*clauses, Clause(None, condition)]


def single(bind: Node, what: str) -> Node:
    if len(bind.parts) != 2:
        raise VdmError(bind.at, f"{what} binds one pattern")
    pattern: Node = bind.parts[0]
    return pattern
