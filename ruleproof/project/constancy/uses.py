"""What the code around an expression does with the containers that the expression may stand for.

Each use that is known to leave a container as it is has a case here. Any other use lets it escape.
"""

from __future__ import annotations

import ast
from functools import cached_property, partial

from ruleproof.declarations.sources import Def, Definition
from ruleproof.project.constancy import library
from ruleproof.project.constancy.aliases import Aliases, Step, behind, inside
from ruleproof.project.constancy.arguments import Arguments
from ruleproof.project.constancy.calls import Callee
from ruleproof.project.constancy.flows import Flows
from ruleproof.project.constancy.syntax import Comprehension, Variable, position_of
from ruleproof.project.constancy.units import Unit

_DISPLAYS = ast.List | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp


class Uses:
    def __init__(self, flows: Flows) -> None:
        self.flows, self.arguments = flows, Arguments(flows)

    def follow(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        parent, of = unit.syntax.parent[node], self.flows.containers
        give = partial(self.flows.give, unit, parent)
        match parent:
            case (
                ast.Expr() | ast.If() | ast.While() | ast.FormattedValue() | ast.UnaryOp() | ast.match_case()
            ):
                pass
            case ast.Assert(test) | ast.IfExp(test) if test is node:
                pass
            case ast.IfExp() | ast.BoolOp():
                give(aliases)
            case ast.NamedExpr(target):
                self.flows.assign(unit, target, aliases)
                give(aliases)
            case ast.Assign(targets):
                for target in targets:
                    self.flows.assign(unit, target, aliases)
            case ast.AnnAssign(target, _, value) if value is node:
                self.flows.assign(unit, target, aliases)
            case ast.AugAssign(target) if target is node:
                self.flows.write(unit, node, aliases)
            case ast.AugAssign(target, operator):
                self.flows.operand(aliases)
                pairs = (
                    of.shared_by(library.Result.MAPPING, aliases) if isinstance(operator, ast.BitOr) else ()
                )
                self.flows.put(unit, target, of.copied(aliases).union(pairs))
            case ast.For(target, source) | ast.comprehension(target, source):
                if source is node:
                    self.flows.assign(unit, target, of.members(aliases))
            case ast.Starred():
                give(of.members(aliases))
            case ast.Tuple(items):
                give(inside(Step.MEMBER if (at := position_of(items, node)) is None else at, aliases))
            case ast.Dict(keys, values) if node in values:
                give(of.copied(aliases) if keys[values.index(node)] is None else inside(Step.VALUE, aliases))
            case ast.DictComp(_, value) if value is node:
                give(inside(Step.VALUE, aliases))
            case _ if isinstance(parent, _DISPLAYS | Comprehension):
                give(inside(Step.MEMBER, aliases))
            case ast.Subscript(container) if container is node:
                self._subscript(unit, parent, aliases)
            case ast.Compare(_, relations, operands):
                is_searched = node is operands[-1] and isinstance(relations[-1], ast.In | ast.NotIn)
                self.flows.operand(of.members(aliases) if is_searched else aliases)
            case ast.BinOp():
                self.flows.operand(aliases)
                give(of.copied(aliases))
            case ast.Attribute():
                self._attribute(unit, parent, aliases)
            case ast.Call(function) if function is node:
                give(behind(aliases, Step.RESULT))
            case ast.Call(_, arguments):
                self.arguments.follow(unit, parent, node, position_of(arguments, node), aliases)
            case ast.keyword(str(name)) if isinstance(call := unit.syntax.parent[parent], ast.Call):
                self.arguments.follow(unit, call, node, name, aliases)
            case ast.keyword(None):  # The function gets the values, but not the mapping.
                self.flows.lose(unit, node, of.values(aliases))
            case ast.Return() | ast.Lambda():
                self._return(unit, node, aliases)
            case ast.Yield():
                self._return(unit, node, inside(Step.MEMBER, aliases))
            case ast.YieldFrom():
                self._return(unit, node, inside(Step.MEMBER, of.members(aliases)))
            case ast.arguments() if isinstance(owner := unit.syntax.parent[parent], Definition):
                self.flows.pass_to(Callee(unit, owner), _parameter_with_default(parent, node), aliases)
            case ast.Match(_, cases):
                parts = of.parts(aliases)
                self.flows.operand(aliases)
                captured = aliases | parts | inside(Step.MEMBER, parts)
                for capture in (part for case in cases for part in ast.walk(case.pattern)):
                    if capture in unit.syntax.variable and not isinstance(capture, ast.Name):
                        self.flows.bind(unit, unit.syntax.variable[capture], captured)
            case _:
                self.flows.lose(unit, node, aliases)

    def _subscript(self, unit: Unit, node: ast.Subscript, aliases: Aliases) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.flows.write(unit, node, aliases)
        if not unit.syntax.is_read(node):
            return
        is_slice = isinstance(node.slice, ast.Slice)
        if is_slice or (self._makes_slices and not isinstance(node.slice, ast.Constant)):
            self.flows.give(unit, node, self.flows.containers.copied(aliases))
        if not is_slice:
            index = node.slice.value if isinstance(node.slice, ast.Constant) else None
            self.flows.give(
                unit, node, self.flows.containers.indexed(aliases, index if type(index) is int else None)
            )

    @cached_property
    def _makes_slices(self) -> bool:
        return any(Variable(None, "slice") in unit.syntax.loads for unit in self.flows.units)

    def _attribute(self, unit: Unit, node: ast.Attribute, aliases: Aliases) -> None:
        of, name, call = self.flows.containers, node.attr, unit.syntax.call_of(node)
        # A container's only attributes are its methods. A named tuple's fields are followed by name.
        aliases = {each for each in aliases if each.steps or _has_method(of.tracked[each.container], name)}
        if any(each.steps[:1] == (Step.RESULT,) for each in aliases):
            self.flows.lose(unit, node, aliases)
        elif name in library.METHODS:
            self.flows.operand(of.members(aliases))
            self.flows.give(unit, node, inside(Step.RESULT, of.shared_by(library.METHODS[name], aliases)))
        elif name in library.WRITING and call:
            self.flows.write(unit, node, aliases)
            self.flows.operand(of.members(aliases))
            self.arguments.to_key(unit, call, of.members(aliases))
            if name in ("pop", "setdefault", "popitem"):
                taken = of.indexed(aliases)
                self.flows.give(unit, call, inside(Step.MEMBER, taken) if name == "popitem" else taken)
        else:
            self.flows.lose(unit, node, aliases)

    def _return(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        """The function's own name stands for something that gives the aliases when it is called."""
        function, giving = unit.syntax.function_around(node), inside(Step.RESULT, aliases)
        if isinstance(function, ast.Lambda):
            return self.flows.give(unit, function, giving)
        assert isinstance(function, Def)
        is_special = function.name.startswith("__") or isinstance(function, ast.AsyncFunctionDef)
        if is_special or not all(map(unit.is_plain_decorator, function.decorator_list)):
            return self.flows.lose(unit, node, aliases)
        self.flows.to_contracts(unit, function, "result", aliases)
        return self.flows.bind(
            unit, unit.syntax.variable[function], aliases if unit.is_property(function) else giving
        )


def _parameter_with_default(spec: ast.arguments, default: ast.AST) -> int | str:
    if default in spec.defaults:
        return len(spec.posonlyargs) + len(spec.args) - len(spec.defaults) + spec.defaults.index(default)
    return next(
        each.arg for each, own in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if own is default
    )


def _has_method(container: object, name: str) -> bool:
    return hasattr(type(container), name) and name not in getattr(container, "_fields", ())
