"""`let`, `if` and `cases`: as statements where there is room for those, and otherwise as expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ruleproof.vdm import binds, calls, code, guards, patterns, routines, types
from ruleproof.vdm.code import Code
from ruleproof.vdm.conversions import converted, shown
from ruleproof.vdm.effects import field_names
from ruleproof.vdm.layout import Block
from ruleproof.vdm.meanings import Expr, Variable
from ruleproof.vdm.modules import bound_words
from ruleproof.vdm.patterns import Match
from ruleproof.vdm.syntax import Node, Position, VdmError

if TYPE_CHECKING:
    from ruleproof.vdm.context import Context

Body = Callable[[Node], bool]
"""Writes out what a `let` or a branch leads to, and says whether that always leaves the function."""

COMPOUND = ("let", "let_be", "if", "cases")


def _branches(node: Node) -> list[tuple[Node, Node]]:
    return list(zip(node.parts[:-1:2], node.parts[1::2], strict=True))


def _cases(node: Node) -> Iterator[tuple[Node | None, Node]]:
    """Each pattern with its outcome. `others` has no pattern."""
    for case in node.parts[1:]:
        alternatives, outcome = case.parts
        if not alternatives.parts and case is not node.parts[-1]:
            raise VdmError(case.at, "`others` comes last")
        yield from ((pattern, outcome) for pattern in alternatives.parts or [None])


def _grouped(cx: Context, node: Node, subject: Expr) -> Iterator[tuple[Code | None, Match, Node]]:
    """A test, what it binds and its outcome, in a scope of their own. Patterns without names share one."""
    cases = list(_cases(node))
    while cases:
        with cx.scope():
            outcome, matches = cases[0][1], list[Match]()
            while cases and cases[0][1] is outcome and not any(each.parts for each in matches):
                pattern = cases[0][0]
                if matches and pattern is not None and any(bound_words(pattern)):
                    break
                del cases[0]
                matches.append(Match(cx) if pattern is None else Match(cx).add(pattern, subject))
            tests = [test for each in matches if (test := each.test) is not None]
            yield code.chain("or", tests) if len(tests) == len(matches) else None, matches[-1], outcome


def _no_case(node: Node) -> Code:
    return code.call("vdm.undefined", code.constant(f"no case matches {shown(node.parts[0])}")).located(
        node.at
    )


def _declared(cx: Context, definition: Node, found: Expr) -> Expr:
    _, declared, value = definition.parts
    return (
        found if declared is None else Expr(converted(cx, found, cx.type(declared), value), cx.type(declared))
    )


def _picked(cx: Context, bind: Node, condition: Node | None) -> tuple[dict[str, types.Type], Code]:
    """The names that `let … be st` binds, and the choice of their values."""
    cx.note_choice()
    *taken, declared = bind.parts
    is_open = bind.kind == "type_bind" and all(each.kind == "name_pattern" for each in taken)
    is_open = is_open and guards.is_endless(cx.type(declared))
    if is_open and not all(binds.guarded_source(cx, [bind], bind, each, condition) for each in taken):
        return routines.open_choice(cx, bind, condition)
    with cx.scope():
        sources = binds.sources_of(cx, [bind], condition)
        if bind.kind == "set_bind":
            sources = [each._replace(code=binds.in_any_order(cx, each.code)) for each in sources]
        bound = binds.Binds(cx, [bind], sources)
        test = None if condition is None else cx.test(condition)
        found = {
            name: each.read()
            for name in bound.match.parts
            if isinstance(each := cx.variables[name], Variable)
        }
        row = [each.code for each in found.values()]
        clauses = bound.clauses(test)
    is_plain = len(clauses) == 1 and [clauses[0].target] == [each.doc for each in row]
    ways = (
        sources[0].code
        if is_plain
        else code.generator(row[0] if len(row) == 1 else code.tuple_of(*row), clauses)
    )
    return {name: each.type for name, each in found.items()}, code.call("choose", ways).located(bind.at)


# Inside an expression


def inline(cx: Context, node: Node) -> Expr:
    with cx.scope():
        match node.kind, node.parts:
            case "let", [definitions, body]:
                return _let(cx, definitions.parts, body)
            case "let_be", [bind, condition, body]:
                declared, picked = _picked(cx, bind, condition)
                names = [cx.declare(*each).python for each in declared.items()]
                found, spread = cx.value(body), picked if len(names) == 1 else Code(["*", picked.doc])
                return found._replace(code=code.call(code.function(names, found.code), spread))
            case "if", parts:
                branches = [(cx.test(test), cx.value(outcome)) for test, outcome in _branches(node)]
                return _conditional(branches, cx.value(parts[-1]))
            case "cases", [subject, *_]:
                return _with_name(
                    cx, cx.value(subject), "subject", lambda named: _inline_cases(cx, node, named)
                )
        return _lambda(cx, node)


def _conditional(branches: Sequence[tuple[Code, Expr]], last: Expr) -> Expr:
    whole = code.conditional([(test, each.code) for test, each in branches], last.code)
    return Expr(whole, types.join([*(each.type for _, each in branches), last.type]))


def _with_name(cx: Context, found: Expr, wanted: str, body: Callable[[Expr], Expr]) -> Expr:
    if found.code.is_simple and cx.cell is None:
        return body(found)
    name = cx.fresh(wanted)
    inner = body(Expr(code.name(name), found.type))
    return inner._replace(code=code.letting([(name, found.code)], inner.code))


def _matching(cx: Context, match: Match, pattern: Node, body: Callable[[], Expr]) -> Expr:
    test, found = match.test, match.around(body)
    return (
        found if test is None else _conditional([(test, found)], Expr(patterns.failure(pattern), types.NEVER))
    )


def _let(cx: Context, definitions: Sequence[Node], body: Node) -> Expr:
    if not definitions:
        return cx.value(body)
    first, rest = definitions[0], definitions[1:]
    if first.kind != "value_definition":
        routines.local_function(cx, first)
        return _let(cx, rest, body)
    pattern, found = first.parts[0], _declared(cx, first, cx.value(first.parts[2]))
    if pattern.kind == "name_pattern":
        name = cx.declare(pattern.parts[0].text, found.type).python
        inner = _let(cx, rest, body)
        return inner._replace(code=code.letting([(name, found.code)], inner.code))
    return _with_name(
        cx,
        found,
        patterns.hint(pattern, "value"),
        lambda named: _matching(cx, Match(cx).add(pattern, named), pattern, lambda: _let(cx, rest, body)),
    )


def _inline_cases(cx: Context, node: Node, subject: Expr) -> Expr:
    branches: list[tuple[Code, Expr]] = []
    last = None
    for test, match, outcome in _grouped(cx, node, subject):
        found = match.around(lambda: cx.value(outcome))  # noqa: B023
        if last is None and test is not None:
            branches.append((test, found))
        last = last or (found if test is None else None)
    return _conditional(branches, last or Expr(_no_case(node), types.NEVER))


def _lambda(cx: Context, node: Node) -> Expr:
    typed, body = node.parts
    if cx.own is not None and (set(body.mentions()) - cx.variables.keys()) & set(field_names(cx.module)):
        raise VdmError(
            node.at, "a lambda that reads the state is not covered; name the value with `let` first"
        )
    # Python's lambda would see later values of the variables around it.
    captured = [(each.python, each.read().code) for each in calls.captured_by(cx, body)]
    parameters = cx.program.resolver.typed_parameters(typed, cx.module, cx.given)
    for parameter in parameters:
        cx.admit(parameter.type)
    names = routines.parameter_names(cx, parameters)
    outside = cx.world, cx.own, cx.cell
    cx.world = cx.own = cx.cell = None
    try:
        found = _matching(cx, routines.matched(cx, parameters, names), typed, lambda: cx.value(body))
    finally:
        cx.world, cx.own, cx.cell = outside
    function = code.letting(captured, code.function(names, found.code))
    return Expr(function, types.Function(tuple(each.type for each in parameters), found.type))


# As statements


def compound(cx: Context, node: Node, block: Block, body: Body, *, is_statement: bool) -> bool:
    with cx.scope():
        match node.kind, node.parts:
            case "let", [definitions, inner]:
                for definition in definitions.parts:
                    _define(cx, definition, block)
                return body(inner)
            case "let_be", [bind, condition, inner]:
                declared, picked = _picked(cx, bind, condition)
                names = [cx.declare(*each).python for each in declared.items()]
                block.add(node.at, ", ".join(names) or "_", " = ", picked.alone)
                return body(inner)
            case "if", _:
                return _if(cx, node, block, body)
        return _choose_case(cx, node, block, body, is_statement)


def evaluated(cx: Context, node: Node, block: Block, wanted: str = "value") -> Expr:
    """A value that a statement starts with. A call of an operation comes first, on a line of its own."""
    is_direct = cx.may_write and cx.cell is None and node.kind == "apply"
    if is_direct and (call := calls.operation_call(cx, node)) is not None:
        routine, arguments = call
        if routine.operation in cx.program.effects.writers and routine.result != types.VOID:
            name, whole = cx.fresh(wanted), code.call(cx.use(routine.python), code.name("state"), *arguments)
            block.add(node.at, f"state, {name} = ", whole.alone)
            cx.last_result = code.name(name)
            return Expr(cx.last_result, routine.result)
    return cx.value(node)


def kept(cx: Context, found: Expr, block: Block, node: Node, wanted: str = "value") -> Expr:
    """The value under a name, which later changes to the state and the variables leave alone."""
    if found.code is cx.last_result or (found.code.is_simple and not cx.may_write):
        return found
    block.add(node.at, name := cx.fresh(wanted), " = ", found.code.alone)
    return Expr(code.name(name), found.type)


def bind(cx: Context, name: str, found: Expr, block: Block, node: Node) -> Variable:
    """If `evaluated` has just given the value this name, it keeps it."""
    if found.code is cx.last_result:
        cx.variables[name] = variable = Variable(str(found.code.doc), found.type)
        return variable
    variable = cx.declare(name, found.type)
    block.add(node.at, variable.python, " = ", found.code.alone)
    return variable


def _frozen(cx: Context, variable: Variable, block: Block, node: Node) -> Variable:
    """A copy that later assignments leave alone."""
    if not variable.is_assignable:
        return variable
    copy = Variable(cx.fresh(variable.python), variable.type)
    block.add(node.at, copy.python, " = ", variable.read().code.alone)
    return copy


def _define(cx: Context, definition: Node, block: Block) -> None:
    if definition.kind != "value_definition":
        routine = routines.local_function(cx, definition)
        frozen = tuple(_frozen(cx, each, block, definition) for each in routine.captured)
        cx.variables[routine.title] = replace(routine, captured=frozen)
        return
    pattern = definition.parts[0]
    name = pattern.parts[0].text if pattern.kind == "name_pattern" else patterns.hint(pattern, "value")
    found = _declared(cx, definition, evaluated(cx, definition.parts[2], block, name))
    if pattern.kind == "name_pattern":
        bind(cx, name, found, block, definition)
    else:
        Match(cx).add(pattern, kept(cx, found, block, definition, name)).insist(block, pattern)


class _Paths:
    """What holds after whichever of several branches is taken."""

    def __init__(self, cx: Context, block: Block, body: Body) -> None:
        self.cx, self.block, self.body = cx, block, body
        self.before, self.after = set(cx.unset), set[Variable]()
        self.count, self.all_leave = 0, True

    def branch(
        self, at: Position, test: Code | None, outcome: Node, prepare: Callable[[], None] = lambda: None
    ) -> None:
        header = ["else"] if test is None else ["elif " if self.count else "if ", test.alone]
        with self.block.under(at, *header) if self.count or test else self.cx.scope():
            prepare()
            leaves = self.body(outcome)
        self.count, self.all_leave = self.count + 1, self.all_leave and leaves
        self.after |= set() if leaves else self.cx.unset
        self.cx.unset = set(self.before)

    def close(self, is_exhaustive: bool) -> bool:
        self.cx.unset = self.after if is_exhaustive else self.before
        return is_exhaustive and self.all_leave


def _if(cx: Context, node: Node, block: Block, body: Body) -> bool:
    branches, last = _branches(node), node.parts[-1]
    while last is not None and last.kind == "if":
        branches, last = branches + _branches(last), last.parts[-1]
    paths = _Paths(cx, block, body)
    for test, outcome in branches:
        paths.branch(test.at, cx.test(test), outcome)
    if last is not None:
        paths.branch(last.at, None, last)
    return paths.close(last is not None)


def _choose_case(cx: Context, node: Node, block: Block, body: Body, is_statement: bool) -> bool:
    """A statement in which no case matches does nothing."""
    subject = kept(cx, evaluated(cx, node.parts[0], block), block, node, "subject")
    paths, is_exhaustive = _Paths(cx, block, body), False
    for test, match, outcome in _grouped(cx, node, subject):
        if not is_exhaustive:
            paths.branch(outcome.at, test, outcome, lambda: match.assign(block, outcome.at))  # noqa: B023
        is_exhaustive |= test is None
    if not (is_exhaustive or is_statement):
        block.add(node.at, _no_case(node).alone)
    return paths.close(is_exhaustive or not is_statement)
