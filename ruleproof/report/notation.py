"""Python's expressions and types in the notation of VDM-SL, for reading."""

from __future__ import annotations

import ast
import math
from dataclasses import dataclass

from ruleproof.declarations.types.model import (
    ANY_LENGTH,
    Bool,
    Collection,
    Integer,
    Product,
    Refined,
    Text,
    Type,
    Union,
)
from ruleproof.declarations.types.model import OneOf as Listed

_LOOSEST, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(11)
_RELATIONS: dict[type, str] = {
    **{ast.Eq: "=", ast.Is: "=", ast.NotEq: "<>", ast.IsNot: "<>", ast.In: "in set", ast.NotIn: "not in set"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
_ARITHMETIC: dict[type, tuple[str, int]] = {
    **{ast.Add: ("+", _SUM), ast.Sub: ("-", _SUM), ast.Mult: ("*", _PRODUCT), ast.Div: ("/", _PRODUCT)},
    # VDM's `div` rounds toward zero, so Python's keeps its own sign. Its `%` is VDM's `mod`.
    **{ast.FloorDiv: ("//", _PRODUCT), ast.Mod: ("mod", _PRODUCT)},
}
_CONSTANTS = {"True": "true", "False": "false", "None": "nil"}


@dataclass
class _Let(ast.expr):
    target: ast.expr
    value: ast.expr
    body: ast.expr
    _fields = ("target", "value", "body")


def as_expression(statements: list[ast.stmt]) -> ast.expr | None:
    """Turns a body that only assigns, branches and returns into one expression."""
    match statements:
        case [ast.Return(ast.expr() as value), *_]:
            return value
        case [ast.Expr(ast.Constant(str())), *rest]:
            return as_expression(rest)
        case [ast.Assign([ast.Name() | ast.Tuple() as target], value), *rest]:
            return (body := as_expression(rest)) and _Let(target, value, body)
        case [ast.If(test, [*_, ast.Return()] as yes, no), *rest]:
            a, b = as_expression(yes), as_expression([*no, *rest])
            return a and b and ast.IfExp(test, a, b)
    return None


def formula(node: ast.expr, *, is_conjunct: bool = False) -> str:
    return _within(_AND if is_conjunct else _LOOSEST, node)


def _within(least: int, node: ast.expr) -> str:
    text, level = _written(node)
    return text if level >= least else f"({text})"


def _listed(nodes: list[ast.expr]) -> str:
    return ", ".join(map(formula, nodes))


def _binds(loops: list[ast.comprehension]) -> tuple[str, list[ast.expr]]:
    binds = ", ".join(f"{formula(each.target)} in set {_within(_SUM, each.iter)}" for each in loops)
    return binds, [condition for each in loops for condition in each.ifs]


def _implication(premises: list[ast.expr], conclusion: ast.expr) -> str:
    left = " and ".join(_within(_AND, each) for each in premises)
    return f"{left} => {_within(_IMPLIES, conclusion)}" if premises else formula(conclusion)


def _as_a_value(node: ast.expr) -> ast.expr:
    """Python's `and` and `or` give one of their operands, which need not be a truth value."""
    match node:
        case ast.BoolOp(operator, [first, *rest]) if not isinstance(first, ast.Compare | ast.UnaryOp):
            other = rest[0] if len(rest) == 1 else _as_a_value(ast.BoolOp(operator, rest))
            return ast.IfExp(first, *((first, other) if isinstance(operator, ast.Or) else (other, first)))
    return node


def _written(node: ast.expr) -> tuple[str, int]:
    match node:
        case ast.Constant(value):
            return _CONSTANTS.get(repr(value), repr(value)), _ATOM
        case ast.BoolOp(ast.Or(), [ast.UnaryOp(ast.Not(), premise), conclusion]) | ast.Call(
            ast.Name("implies"), [premise, ast.Lambda(_, conclusion) | conclusion]
        ):
            return _implication([premise], conclusion), _IMPLIES
        case ast.BoolOp(operator, parts):
            word, level = (" and ", _AND) if isinstance(operator, ast.And) else (" or ", _OR)
            return word.join(_within(level, each) for each in parts), level
        case ast.UnaryOp(ast.Not(), operand):
            return f"not {_within(_SUM, operand)}", _NOT
        case ast.UnaryOp(ast.USub(), operand):
            return f"-{_within(_POWER, operand)}", _SIGN
        case ast.Compare(first, operators, others):
            sides = [_within(_SUM, _as_a_value(each)) for each in (first, *others)]
            links = [
                f"{sides[at]} {_RELATIONS[type(each)]} {sides[at + 1]}" for at, each in enumerate(operators)
            ]
            return " and ".join(links), _RELATION if len(links) == 1 else _AND
        case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
            symbol, level = _ARITHMETIC[type(operator)]
            return (
                f"{_within(level, _as_a_value(left))} {symbol} {_within(level + 1, _as_a_value(right))}",
                level,
            )
        case ast.BinOp(left, operator, right):
            symbol = ast.unparse(ast.BinOp(ast.Name("a"), operator, ast.Name("b")))[2:-2]
            symbol = "xor" if symbol == "^" else symbol  # VDM's `^` joins sequences.
            return (
                f"{_within(_ATOM, left)} {symbol} {_within(_ATOM, right)}",
                _POWER if symbol == "**" else _RELATION,
            )
        case _Let(target, value, body):
            return f"let {formula(target)} = {formula(value)} in {formula(body)}", _LOOSEST
        case ast.IfExp(test, yes, no):
            return f"if {formula(test)} then {formula(yes)} else {formula(no)}", _LOOSEST
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(body, loops) | ast.ListComp(body, loops)], []):
            binds, conditions = _binds(loops)
            return f"forall {binds} & {_implication(conditions, body)}", _LOOSEST
        case ast.Call(ast.Name("any"), [ast.GeneratorExp(body, loops) | ast.ListComp(body, loops)], []):
            binds, conditions = _binds(loops)
            return f"exists {binds} & {formula(ast.BoolOp(ast.And(), [*conditions, body]))}", _LOOSEST
        case ast.SetComp(body, loops) | ast.ListComp(body, loops) | ast.GeneratorExp(body, loops):
            binds, conditions = _binds(loops)
            text = f"{formula(body)} | {binds}" + f" & {formula(ast.BoolOp(ast.And(), conditions))}" * bool(
                conditions
            )
            return f"{{{text}}}" if isinstance(node, ast.SetComp) else f"[{text}]", _ATOM
        case ast.Call(function, arguments, []):
            return f"{_within(_ATOM, function)}({_listed(arguments)})", _ATOM
        case ast.Attribute(ast.Name("OLD"), name):
            return f"{name}~", _ATOM
        case ast.Attribute(owner, name):
            return f"{_within(_ATOM, owner)}.{name}", _ATOM
        case ast.Set(items):
            return f"{{{_listed(items)}}}", _ATOM
    return ast.unparse(node), _LOOSEST if isinstance(node, ast.Lambda) else _ATOM


def type_text(described: Type) -> str:
    def part(inner: Type) -> str:
        return f"({text})" if " " in (text := type_text(inner)) and text[0] not in "{[" else text

    match described:
        case Bool():
            return "bool"
        case Integer((low, high, _)):
            name = {0: "nat", 1: "nat1", -math.inf: "int"}.get(low) if high == math.inf else None
            return (
                name
                or f"{{{'' if low == -math.inf else f'{low}, '}...{'' if high == math.inf else f', {high}'}}}"
            )
        case Text(name):
            return "seq of char" if name == "str" else name
        case Listed(values):
            return " | ".join(
                _CONSTANTS.get(repr(each)) or f"<{getattr(each, 'name', each)}>" for each in values
            )
        case Union(options):
            return " | ".join(map(type_text, options))
        case Product(items):
            return " * ".join(map(part, items))
        case Refined(base, _, label):
            return f"{part(base)} with {label}"
        case Collection(_, element, value, length):
            kind = "seq of" if described.is_sequence else "set of" if value is None else "map"
            text = f"{'total ' * described.is_total}{kind} {part(element)}" + (
                f" to {part(value)}" if value else ""
            )
            return text if length == ANY_LENGTH else f"{text} with a size in {type_text(Integer(length))}"
    return str(described)
