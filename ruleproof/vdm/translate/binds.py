"""Binds, as the clauses of a Python comprehension."""

from __future__ import annotations

from collections.abc import Sequence

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Clause, Code
from ruleproof.vdm.syntax.tree import Node
from ruleproof.vdm.translate import conversions, guards, operators
from ruleproof.vdm.translate.annotations import named
from ruleproof.vdm.translate.context import Context, Expr
from ruleproof.vdm.translate.patterns import Match
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.modules import bound_names


def in_repeatable_order(cx: Context, members: Code) -> Code:
    """A run takes the members of a set in one order, so that it can be repeated."""
    return code.call("vdm.in_order", members) if cx.program.is_run else members


def in_every_order(cx: Context, members: Code) -> Code:
    """The engines try `for all` and `||` in every order of the members."""
    cx.note_choice()
    return code.call("vdm.in_order" if cx.program.is_run else "vdm.any_order", members)


def source_of(cx: Context, bind: Node) -> Expr:
    """Give the collection that a bind ranges over. The result has the type of its members."""
    last = bind.parts[-1]
    if bind.kind == "type_bind":
        return Expr(code.call("vdm.values", named(cx, cx.type(last))).located(last.at), cx.type(last))
    if bind.kind == "set_bind":
        return operators.set_members(cx, last)
    return conversions.members(cx, cx.value(last), last, types.Seq)


def guarded_source(
    cx: Context, binds: Sequence[Node], bind: Node, pattern: Node, guard: Node | None
) -> Expr | None:
    """For a name that is bound to a type, give the only values at which the guard can hold."""
    if bind.kind != "type_bind" or pattern.kind != "name_pattern" or guard is None:
        return None
    if guards.is_finite(type_ := cx.type(bind.parts[-1])):
        return None
    # What a later bind evaluates is evaluated only for the values that are tried, so it must not fail.
    if not all(_is_total(cx, each) for each in binds[binds.index(bind) :]):
        return None
    bound: dict[str, types.Type] = {}
    for each in binds:
        if each.kind == "type_bind":
            known = cx.type(each.parts[-1])
        else:
            known = source_of(cx, each).type if _is_total(cx, each) else types.ANY
        for part in each.parts[:-1]:
            names = (token.text for token in bound_names(part))
            bound |= dict.fromkeys(names, known if part.kind == "name_pattern" else types.ANY)
    found = guards.candidates(cx, pattern.text, type_, guard, bound)
    return found and Expr(found, type_)


def _is_total(cx: Context, bind: Node) -> bool:
    *patterns, last = bind.parts
    given = (each for pattern in patterns for each in pattern.walk() if each.kind == "value_pattern")
    if not all(guards.is_total(cx, each.parts[0]) for each in given):
        return False
    wanted = (types.Set if bind.kind == "set_bind" else types.Seq)(types.ANY)
    return bind.kind == "type_bind" or (
        guards.is_total(cx, last) and types.is_subtype(cx.value(last).type, wanted)
    )


def sources_of(cx: Context, binds: Sequence[Node], guard: Node | None) -> list[Expr]:
    return [
        guarded_source(cx, binds, bind, pattern, guard) or source_of(cx, bind)
        for bind in binds
        for pattern in bind.parts[:-1]
    ]


class Binds:
    """A list of binds. Making it brings their names into scope."""

    def __init__(
        self,
        cx: Context,
        binds: Sequence[Node],
        sources: Sequence[Expr],
        *,
        names_members: bool = False,
        matches_once: bool = False,
    ) -> None:
        """With `matches_once`, a member that can match in several ways does so in just one, which is free."""
        self.match, self._matches_once = Match(cx), matches_once
        patterns = (each for bind in binds for each in bind.parts[:-1])
        for pattern, source in zip(patterns, sources, strict=True):
            self.match.each(pattern, source, names_members=names_members)
        self._bindings = self.match.declare()

    def clauses(self, condition: Code | None = None) -> list[Clause]:
        """Call this after the body is translated, because only the names that it uses are bound."""
        used = [(variable, value) for variable, value in self._bindings if variable.is_used]
        clauses, values = list(self.match.steps), [value for _, value in used]
        row, one = code.packed(values), Match(self.match.cx)
        one.steps = clauses[1:]
        if self._matches_once and one.is_loose and (test := one.test) is not None:
            clauses, row = [clauses[0], Clause(None, test)], one.chosen(values) if used else row
        if used:
            clauses.append(Clause(", ".join(each.python for each, _ in used), code.display("[", [row], "]")))
        return clauses if condition is None else [*clauses, Clause(None, condition)]


def single(bind: Node, what: str) -> Node:
    if len(bind.parts) != 2:
        raise bind.error(f"{what} binds one pattern")
    pattern: Node = bind.parts[0]
    return pattern
