"""`let`, `if` and `cases`: as statements where there is room for those, and otherwise as expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Node, Position
from ruleproof.vdm.translate import binds, calls, guards, lifting, patterns, routines
from ruleproof.vdm.translate.context import Context, Expr, Variable
from ruleproof.vdm.translate.conversions import as_test, coerced, converted, require_overlap, test_of
from ruleproof.vdm.translate.patterns import Match
from ruleproof.vdm.translate.representation import alike
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import BOOL, Type
from ruleproof.vdm.types.modules import bound_names

Body = Callable[[Node], bool]
"""Writes out what a `let` or a branch leads to, and says whether that always leaves the function."""

KINDS = ("let", "let_be", "if", "cases")


def _branches(node: Node) -> list[tuple[Node, Node]]:
    return list(zip(node.parts[:-1:2], node.parts[1::2], strict=True))


def _cases(node: Node) -> Iterator[tuple[Node | None, Node]]:
    """Yield each pattern with its outcome. `others` has no pattern."""
    for case in node.parts[1:]:
        alternatives, outcome = case.parts
        if not alternatives.parts and case is not node.parts[-1]:
            raise case.error("`others` comes last")
        yield from ((pattern, outcome) for pattern in alternatives.parts or [None])


def _grouped(cx: Context, node: Node, subject: Expr) -> Iterator[tuple[Code | None, Match, Node]]:
    """Yield each test, its match and its outcome, in a new scope. Patterns without names share a test."""
    cases = list(_cases(node))
    while cases:
        with cx.scope():
            outcome, matches = cases[0][1], list[Match]()
            while cases and cases[0][1] is outcome and not any(each.parts for each in matches):
                pattern = cases[0][0]
                if matches and pattern is not None and any(bound_names(pattern)):
                    break
                del cases[0]
                matches.append(Match(cx) if pattern is None else Match(cx).add(pattern, subject))
            tests = [test for each in matches if (test := each.test) is not None]
            yield code.chain("or", tests) if len(tests) == len(matches) else None, matches[-1], outcome


def _no_case(node: Node) -> Code:
    return code.undefined(f"no case matches {node.parts[0].quoted}").located(node.at)


def _declared(cx: Context, definition: Node, found: Expr) -> Expr:
    _, declared, value = definition.parts
    if declared is None:
        return found
    return Expr(converted(cx, found, type_ := cx.type(declared), value), type_)


def _picked(cx: Context, bind: Node, condition: Node | None) -> tuple[dict[str, Type], Code]:
    """Translate the choice of a `let … be st`. Give the types of its names, and the code for their values."""
    cx.note_choice()
    *taken, declared = bind.parts
    is_unbounded = bind.kind == "type_bind" and all(each.kind == "name_pattern" for each in taken)
    is_unbounded = is_unbounded and guards.is_infinite(cx.type(declared))
    if is_unbounded and not all(binds.guarded_source(cx, [bind], bind, each, condition) for each in taken):
        return lifting.open_choice(cx, bind, condition)
    with cx.scope():
        sources = binds.sources_of(cx, [bind], condition)
        if bind.kind == "set_bind":
            sources = [each._replace(code=binds.in_repeatable_order(cx, each.code)) for each in sources]
        bound = binds.Binds(cx, [bind], sources)
        test = None if condition is None else test_of(cx, condition)
        variables = ((name, cx.variables[name]) for name in bound.match.parts)
        found = {name: each.read() for name, each in variables if isinstance(each, Variable)}
        row = [each.code for each in found.values()]
        clauses = bound.clauses(test)
    is_plain = len(clauses) == 1 and [clauses[0].target] == [each.doc for each in row]
    choices = sources[0].code if is_plain else code.generator(code.packed(row), clauses)
    return {name: each.type for name, each in found.items()}, code.call("choose", choices).located(bind.at)


# Inside an expression


def inline(cx: Context, node: Node) -> Expr:
    with cx.scope():
        match node.kind, node.parts:
            case "let", [definitions, body]:
                return _let(cx, definitions.parts, body)
            case "let_be", [bind, condition, body]:
                declared, picked = _picked(cx, bind, condition)
                names = [cx.declare(*each).python for each in declared.items()]
                found = cx.value(body)
                return found._replace(code=code.let_unpacked(names, picked, found.code))
            case "if", parts:
                branches = [(test_of(cx, test), cx.value(outcome)) for test, outcome in _branches(node)]
                return _conditional(cx, branches, cx.value(parts[-1]))
            case "cases", [subject, *_]:
                return _with_name(cx, cx.value(subject), "subject", partial(_inline_cases, cx, node))
        return _lambda(cx, node)


def _conditional(cx: Context, branches: Sequence[tuple[Code, Expr]], last: Expr) -> Expr:
    *values, last = alike(cx, [*(each for _, each in branches), last])
    branches = [(test, each) for (test, _), each in zip(branches, values, strict=True)]
    whole = code.conditional([(test, each.code) for test, each in branches], last.code)
    return Expr(whole, types.join([*(each.type for _, each in branches), last.type]))


def _with_name(cx: Context, found: Expr, wanted: str, body: Callable[[Expr], Expr]) -> Expr:
    if found.code.is_simple and cx.cell is None:
        return body(found)
    name = cx.fresh(wanted)
    inner = body(Expr(code.name(name), found.type))
    return inner._replace(code=code.let([(name, found.code)], inner.code))


def _matching(cx: Context, match: Match, pattern: Node, body: Callable[[], Expr]) -> Expr:
    test, found = match.test, match.bound_in(body)
    failure = Expr(patterns.failure(pattern), types.NEVER)
    return found if test is None else _conditional(cx, [(test, found)], failure)


def _let(cx: Context, definitions: Sequence[Node], body: Node) -> Expr:
    if not definitions:
        return cx.value(body)
    first, rest = definitions[0], definitions[1:]
    if first.kind != "value_definition":
        lifting.local_function(cx, first)
        return _let(cx, rest, body)
    pattern, found = first.parts[0], _declared(cx, first, cx.value(first.parts[2]))
    if pattern.kind == "name_pattern":
        name = cx.declare(pattern.parts[0].text, found.type).python
        inner = _let(cx, rest, body)
        return inner._replace(code=code.let([(name, found.code)], inner.code))

    def matched(named: Expr) -> Expr:
        return _matching(cx, Match(cx).add(pattern, named), pattern, lambda: _let(cx, rest, body))

    return _with_name(cx, found, patterns.name_hint(pattern, "value"), matched)


def _inline_cases(cx: Context, node: Node, subject: Expr) -> Expr:
    branches: list[tuple[Code, Expr]] = []
    last = None
    for test, match, outcome in _grouped(cx, node, subject):
        found = match.bound_in(partial(cx.value, outcome))
        if last is None and test is not None:
            branches.append((test, found))
        last = last or (found if test is None else None)
    return _conditional(cx, branches, last or Expr(_no_case(node), types.NEVER))


def _lambda(cx: Context, node: Node) -> Expr:
    typed, body = node.parts
    # Python's lambda would see later values of the variables around it.
    captured = [(each.python, each.read().code) for each in calls.captured_by(cx, body)]
    parameters = cx.program.resolver.typed_parameters(typed, cx.module, cx.given)
    for parameter in parameters:
        cx.admit(parameter.type)
    python = routines.Parameters(cx, parameters)
    outside = cx.world, cx.own

    def kept(state: Code | None, is_needed: bool) -> Code | None:
        if state is None or not is_needed:
            return None
        captured.append((name := cx.fresh("seen"), state))
        return code.name(name)

    cx.world = kept(cx.world, cx.program.effects.needs_state(body, cx.module))
    cx.own = kept(cx.own, cx.may_name_state(body))
    try:
        with cx.reading():
            found = _matching(cx, python.match(), typed, lambda: cx.value(body))
    finally:
        cx.world, cx.own = outside
    function = code.let(captured, code.function(python.names, found.code))
    return Expr(function, types.Function(tuple(each.type for each in parameters), found.type))


# As statements


def returning(cx: Context, body: Node, result: Type | None) -> None:
    found: list[Type] = []

    def branch(node: Node) -> bool:
        if node.kind in KINDS:
            return emit(cx, node, branch, is_statement=False)
        value = cx.expression(node)
        found.append(value.type)
        if result is not None:
            leaf = coerced(cx, value, result, node, is_checked=True)
        else:
            leaf = as_test(cx, value._replace(type=types.join([value.type, BOOL])), node)
        cx.block.add(node.at, "return ", leaf.alone)
        return True

    branch(body)
    if not cx.given:
        require_overlap(types.join(found), result or BOOL, body)


def emit(cx: Context, node: Node, body: Body, *, is_statement: bool) -> bool:
    """Add the statements of a `let`, `if` or `cases`, and say whether they always leave the function."""
    with cx.scope():
        match node.kind, node.parts:
            case "let", [definitions, inner]:
                for definition in definitions.parts:
                    _define(cx, definition)
                return body(inner)
            case "let_be", [bind, condition, inner]:
                declared, picked = _picked(cx, bind, condition)
                names = [cx.declare(*each).python for each in declared.items()]
                cx.block.add(node.at, ", ".join(names) or "_", " = ", picked.alone)
                return body(inner)
            case "if", _:
                return _if(cx, node, body)
        return _choose_case(cx, node, body, is_statement)


def evaluated(cx: Context, node: Node, wanted: str = "value") -> Expr:
    """Translate the value that a statement starts with. A call of an operation gets a line of its own."""
    is_direct = cx.may_write and cx.cell is None and node.kind == "apply"
    if is_direct and (call := calls.operation_call(cx, node)) is not None:
        routine, arguments = call
        if routine.operation in cx.program.effects.writers and routine.result != types.VOID:
            name, whole = cx.fresh(wanted), code.call(cx.use(routine.python), code.name("state"), *arguments)
            cx.block.add(node.at, f"state, {name} = ", whole.alone)
            cx.last_result = code.name(name)
            return Expr(cx.last_result, routine.result)
    return cx.value(node)


def saved(cx: Context, found: Expr, node: Node, wanted: str = "value") -> Expr:
    """Put the value under a name, so that later changes to the state and the variables leave it alone."""
    if found.code is cx.last_result or (found.code.is_simple and not cx.may_write):
        return found
    cx.block.add(node.at, name := cx.fresh(wanted), " = ", found.code.alone)
    return Expr(code.name(name), found.type)


def bind(cx: Context, name: str, found: Expr, node: Node) -> Variable:
    """Declare a variable. If `evaluated` has just assigned the value, its Python variable is reused."""
    if found.code is cx.last_result:
        cx.variables[name] = variable = Variable(str(found.code.doc), found.type)
        return variable
    variable = cx.declare(name, found.type)
    cx.block.add(node.at, variable.python, " = ", found.code.alone)
    return variable


def _frozen(cx: Context, variable: Variable, node: Node) -> Variable:
    if not variable.is_assignable:
        return variable
    copy = Variable(cx.fresh(variable.python), variable.type)
    cx.block.add(node.at, copy.python, " = ", variable.read().code.alone)
    return copy


def _define(cx: Context, definition: Node) -> None:
    if definition.kind != "value_definition":
        routine = lifting.local_function(cx, definition)
        frozen = tuple(_frozen(cx, each, definition) for each in routine.captured)
        cx.variables[routine.title] = replace(routine, captured=frozen)
        return
    pattern = definition.parts[0]
    name = pattern.parts[0].text if pattern.kind == "name_pattern" else patterns.name_hint(pattern, "value")
    found = _declared(cx, definition, evaluated(cx, definition.parts[2], name))
    if pattern.kind == "name_pattern":
        bind(cx, name, found, definition)
    else:
        Match(cx).add(pattern, saved(cx, found, definition, name)).assign_or(pattern)


class _Branches:
    """Writes an `if` with its branches, and tracks which variables may be unset after any of them."""

    def __init__(self, cx: Context, body: Body) -> None:
        self.cx, self.body = cx, body
        self.before, self.after = set(cx.unset), set[Variable]()
        self.count, self.all_leave = 0, True

    def branch(self, at: Position, test: Code | None, outcome: Node, match: Match | None = None) -> None:
        header = ["else"] if test is None else ["elif " if self.count else "if ", test.alone]
        with self.cx.block.under(at, *header) if self.count or test else self.cx.scope():
            if match is not None:
                match.assign(at)
            leaves = self.body(outcome)
        self.count, self.all_leave = self.count + 1, self.all_leave and leaves
        self.after |= set() if leaves else self.cx.unset
        self.cx.unset = set(self.before)

    def close(self, is_exhaustive: bool) -> bool:
        self.cx.unset = self.after if is_exhaustive else self.before
        return is_exhaustive and self.all_leave


def _if(cx: Context, node: Node, body: Body) -> bool:
    branches, last = _branches(node), node.parts[-1]
    while last is not None and last.kind == "if":
        branches, last = branches + _branches(last), last.parts[-1]
    chain = _Branches(cx, body)
    for test, outcome in branches:
        chain.branch(test.at, test_of(cx, test), outcome)
    if last is not None:
        chain.branch(last.at, None, last)
    return chain.close(last is not None)


def _choose_case(cx: Context, node: Node, body: Body, is_statement: bool) -> bool:
    """If no case matches, a `cases` statement does nothing and a `cases` expression is undefined."""
    subject = saved(cx, evaluated(cx, node.parts[0]), node, "subject")
    chain, is_exhaustive = _Branches(cx, body), False
    for test, match, outcome in _grouped(cx, node, subject):
        if not is_exhaustive:
            chain.branch(outcome.at, test, outcome, match)
        is_exhaustive |= test is None
    if not (is_exhaustive or is_statement):
        cx.block.add(node.at, _no_case(node).alone)
    return chain.close(is_exhaustive or not is_statement)
