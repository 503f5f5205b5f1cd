"""Shows the search what the code compares. The functions run a copy of their code that has probes in it.

A probe takes a value and gives it back unchanged, so the code means what it did. Even so, a failure that is
found here is believed only after a replay without probes.
"""

from __future__ import annotations
import __future__

import ast
import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any, cast

from ruleproof.declarations.sources import Definition, definition_of
from ruleproof.engines.sample.guided.observing import METHODS, TRUTH, Observer
from ruleproof.runtime.instrumentation import HOOKS, instrument

_PLACEHOLDER = "\0observer"
"""This constant stands for the observer until the code is compiled."""
_INNER = "_ruleproof_probed"
_RELATIONS = {
    **{ast.Eq: "==", ast.NotEq: "==", ast.Is: "is", ast.IsNot: "is", ast.In: "in", ast.NotIn: "in"},
    **{ast.Lt: "<", ast.GtE: "<", ast.Gt: ">", ast.LtE: ">"},
}
"""The search wants both outcomes of a test, so a relation and its negation are one."""


class _Probing(ast.NodeTransformer):
    def __init__(self, observer: Observer) -> None:
        self._site = observer.new_site

    def _probe(self, kind: str, site: int, at: ast.expr, *values: ast.expr) -> ast.expr:
        function = ast.Attribute(ast.Constant(_PLACEHOLDER), kind, ast.Load())
        call = ast.copy_location(ast.Call(function, [ast.Constant(site), *values], []), at)
        return ast.fix_missing_locations(call)

    def _tested(self, node: ast.expr) -> ast.expr:
        """Probe the truth of a value, unless its parts have probes that tell it."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return node
        is_told = isinstance(node, ast.Compare | ast.BoolOp | ast.Constant) or _is_observed_call(node)
        return node if is_told else self._probe("truth", self._site(TRUTH), node, node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if _is_observed_call(node.left):  # As in `re.match(…) is not None`.
            return node
        sites = [self._site(_RELATIONS[type(each)]) for each in node.ops]
        self._site(TRUTH)  # The last operand is noted for a next link of the chain, which there is not.
        node.left = self._probe("left", sites[0], node.left, node.left)
        node.comparators = [
            self._probe("right", s, x, x) for s, x in zip(sites, node.comparators, strict=True)
        ]
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Attribute(owner, name) as method, arguments) if _is_observed_call(node):
                site = self._site(name)
                method.value = self._probe("left", site, owner, owner)
                packed = self._probe("arguments", site, node, *arguments)
                node.args = [ast.copy_location(ast.Starred(packed, ast.Load()), node)]
            case ast.Call(ast.Name("all" | "any"), [ast.GeneratorExp() | ast.ListComp() as items]):
                items.elt = self._tested(items.elt)
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
                node.test = self._tested(node.test)
            case ast.BoolOp():
                node.values = list(map(self._tested, node.values))
            case ast.UnaryOp(ast.Not()):
                node.operand = self._tested(node.operand)
            case ast.comprehension():
                node.ifs = list(map(self._tested, node.ifs))
            case ast.match_case(body=[first, *_]):
                reached = self._probe("truth", self._site(TRUTH), first, ast.Constant(True))  # type: ignore[arg-type]
                node.body.insert(0, ast.copy_location(ast.Expr(reached), first))
        return node


def _is_observed_call(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in METHODS


def _with_observer(code: CodeType, observer: Observer) -> CodeType:
    def filled(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _with_observer(constant, observer)
        return observer if type(constant) is str and constant == _PLACEHOLDER else constant

    return code.replace(co_consts=tuple(map(filled, code.co_consts)))


def _probed_code(function: FunctionType, definition: Definition, observer: Observer) -> CodeType | None:
    """The function is compiled inside another that has its free variables, so that its closure fits."""
    old, node = function.__code__, copy.deepcopy(definition)
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if not isinstance(node, ast.Lambda):
        node.name = _INNER
        vars(node)["type_params"] = []
    tree = ast.parse(f"def outer({', '.join(old.co_freevars)}): pass")
    statement = ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node
    tree.body[0].body = [statement]  # type: ignore[attr-defined]
    if HOOKS.keys() <= cast(Any, function).__builtins__.keys():
        instrument(tree)
    _Probing(observer).visit(node)
    flags = old.co_flags & __future__.annotations.compiler_flag
    outer = _inner_codes(compile(tree, old.co_filename, "exec", flags, dont_inherit=True))[0]
    *_, new = (each for each in _inner_codes(outer) if each.co_name == getattr(node, "name", "<lambda>"))
    if new.co_freevars != old.co_freevars:
        return None
    names = {"co_name": old.co_name, "co_qualname": old.co_qualname, "co_firstlineno": new.co_firstlineno}
    return _with_observer(new.replace(**names), observer)  # type: ignore[arg-type]


def _inner_codes(code: CodeType) -> list[CodeType]:
    return [each for each in code.co_consts if isinstance(each, CodeType)]


@contextmanager
def probed(functions: Iterable[FunctionType], observer: Observer) -> Iterator[None]:
    originals: dict[FunctionType, CodeType] = {}
    try:
        for function in functions:
            definition = definition_of(function)
            if definition is not None and (code := _probed_code(function, definition, observer)) is not None:
                originals[function], function.__code__ = function.__code__, code
        yield
    finally:
        for function, code in originals.items():
            function.__code__ = code
