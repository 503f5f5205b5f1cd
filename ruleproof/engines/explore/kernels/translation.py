"""Translates kernels to LLVM. It reads only the toolkit's own code, never a spec's."""

from __future__ import annotations

import ast
import ctypes
import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ruleproof.engines.explore.kernels.memory import Pointer, Signed, fields_of
from ruleproof.engines.explore.lowering import WORD, Function, Module, literal
from ruleproof.graphs import reachable

Kernel = Callable[..., Any]
_ARITHMETIC: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "udiv", ast.Mod: "urem",
    ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "lshr",
}  # fmt: skip
_RELATIONS: dict[type, str] = {
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "slt", ast.LtE: "sle", ast.Gt: "sgt", ast.GtE: "sge",
}  # fmt: skip
_TAKES_AN_ADDRESS = re.compile(r"(ptr|call i64) \{0?\}")


class _Value(NamedTuple):
    """Every value is an i64. Its kind is `int`, or a class of pointers or of structs."""

    operand: str
    kind: Any = int


class _Place(NamedTuple):
    pointer: str
    bits: int = WORD
    kind: Any = int
    is_signed: bool = False


@cache
def _definitions(module: str) -> dict[str, ast.FunctionDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


def translated(entries: Sequence[Kernel], constants: Mapping[str, int]) -> str:
    return _text(entries, entries, {}, constants)


def linking_to(linked: Mapping[Kernel, str], used: Sequence[Kernel]) -> str:
    """Define the kernels that a text uses. Those that are `linked` are declared, with those attributes."""
    return _text(used, (), linked, {})


def _text(
    roots: Sequence[Kernel],
    entries: Sequence[Kernel],
    linked: Mapping[Kernel, str],
    constants: Mapping[str, int],
) -> str:
    module = Module()

    def define(kernel: Kernel) -> list[Kernel]:
        if kernel in linked:
            parameters = ", ".join(["i64"] * kernel.__code__.co_argcount)
            module.parts.append(f"declare i64 @{kernel.__name__}({parameters}) {linked[kernel]}")
            return []
        node = _definitions(kernel.__module__)[kernel.__name__]
        return _Translation(module, kernel, constants).define(node, kernel in entries)

    list(reachable(roots, define))
    return "\n".join(module.parts)


class _Translation(Function):
    def __init__(self, module: Module, kernel: Kernel, constants: Mapping[str, int]) -> None:
        super().__init__(module)
        self._globals = {**kernel.__globals__, **constants}
        self._locals: dict[str, _Place] = {}
        self._loops: list[tuple[str, str]] = []
        self._callees: list[Kernel] = []

    def define(self, node: ast.FunctionDef, is_entry: bool) -> list[Kernel]:
        """Add the kernel to the module, and give the kernels that it calls."""
        for each in node.args.args:
            assert isinstance(each.annotation, ast.Name)
            kind = self._globals.get(each.annotation.id, int)
            self._assign(ast.Name(each.arg), _Value(f"%{each.arg}.given", kind))
        self._block(node.body)
        self.lines.append("ret i64 0")
        parameters = ", ".join(f"i64 %{each.arg}.given" for each in node.args.args)
        head = f"i64 @{node.name}({parameters})"
        self.finish(head if is_entry else f"internal {head} alwaysinline")
        return self._callees

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                self._value(value)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(parts)):
                for target, each in zip(targets, list(map(self._value, parts)), strict=True):
                    self._assign(target, each)
            case ast.Assign([target], value):
                self._assign(target, self._value(value))
            case ast.AugAssign(target, op, value):
                self._assign(target, self._value(ast.BinOp(target, op, value)))
            case ast.If(test, body, otherwise):
                other, end = self.label(), self.label()
                self._require(test, other)
                self._block(body)
                self.jump(end)
                self.start(other)
                self._block(otherwise)
                self.fall_into(end)
            case ast.While(test, body, []):
                head, end = self.label(), self.label()
                self.fall_into(head)
                self._require(test, end)
                self._loop_body(body, head, end)
                self.jump(head)
                self.start(end)
            case ast.For(target, ast.Call(ast.Name("range"), bounds), body, []):
                first, last = ["0", *(self._value(each).operand for each in bounds)][-2:]
                with self.counting(last, end := self.label(), first) as (index, head):
                    self._assign(target, _Value(index))
                    self._loop_body(body, head, end)
            case ast.Continue() | ast.Break():
                self.jump(self._loops[-1][isinstance(node, ast.Break)])
                self.start(self.label())
            case ast.Return(value):
                self.lines.append(f"ret i64 {self._value(value).operand if value else 0}")
                self.start(self.label())
            case _:
                raise SyntaxError(f"a kernel cannot have {ast.unparse(node)}")

    def _loop_body(self, body: list[ast.stmt], head: str, end: str) -> None:
        self._loops.append((head, end))
        self._block(body)
        self._loops.pop()

    def _require(self, test: ast.expr, otherwise: str) -> None:
        match test:
            case ast.BoolOp(ast.And(), parts):
                for part in parts:
                    self._require(part, otherwise)
            case ast.BoolOp(ast.Or(), parts):
                met = self.label()
                for part in parts[:-1]:
                    self._require(ast.UnaryOp(ast.Not(), part), met)
                self._require(parts[-1], otherwise)
                self.fall_into(met)
            case ast.UnaryOp(ast.Not(), inner):
                self._require(inner, met := self.label())
                self.jump(otherwise)
                self.start(met)
            case _:
                self.unless(self.emit(f"icmp ne i64 {self._value(test).operand}, 0"), otherwise)

    def _place(self, node: ast.expr) -> _Place:
        match node:
            case ast.Name(name):
                return self._locals[name]
            case ast.Attribute(owner, name):
                struct = self._value(owner)
                at, kind = fields_of(struct.kind)[name]
                return _Place(self.cell(self._pointer(struct.operand), at), WORD, kind)
            case ast.Subscript(owner, index):
                array = self._value(owner)
                bits = 8 * ctypes.sizeof(array.kind.item)
                pointer = self.cell(self._pointer(array.operand), self._value(index).operand, bits)
                return _Place(pointer, bits, is_signed=array.kind is Signed)
        raise SyntaxError(f"a kernel cannot have {ast.unparse(node)}")

    def _pointer(self, address: str) -> str:
        return self.emit(f"inttoptr i64 {address} to ptr")

    def _read(self, place: _Place) -> _Value:
        raw = self.load(place.pointer, place.bits)
        return _Value(self.resized(raw, place.bits, WORD, is_signed=place.is_signed), place.kind)

    def _assign(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Name) and target.id not in self._locals:
            self._locals[target.id] = _Place(self.slot("i64"), WORD, value.kind)
        place = self._place(target)
        self.store(place.pointer, self.resized(value.operand, WORD, place.bits), place.bits)

    def _value(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(int(number)):
                return _Value(literal(number, WORD))
            case ast.Name(name) if name not in self._locals:
                return _Value(literal(self._globals[name], WORD))
            case ast.NamedExpr(target, value):
                self._assign(target, self._value(value))
                return self._value(target)
            case ast.UnaryOp(ast.USub(), inner):
                return self._value(ast.BinOp(ast.Constant(0), ast.Sub(), inner))
            case ast.BinOp(left, op, right):
                a, b = self._value(left), self._value(right).operand
                if issubclass(a.kind, Pointer):
                    b = self.emit(f"mul i64 {b}, {ctypes.sizeof(a.kind.item)}")
                return _Value(self.emit(f"{_ARITHMETIC[type(op)]} i64 {a.operand}, {b}"), a.kind)
            case ast.Compare(left, [op], [right]):
                x, y = self._value(left).operand, self._value(right).operand
                return _Value(self.resized(self.emit(f"icmp {_RELATIONS[type(op)]} i64 {x}, {y}"), 1, WORD))
            case ast.Call(ast.Name("min" | "max" as name), [left, right]):
                x, y = self._value(left).operand, self._value(right).operand
                is_first = self.emit(f"icmp {'slt' if name == 'min' else 'sgt'} i64 {x}, {y}")
                return _Value(self._pick(is_first, x, y, WORD))
            case ast.Call(ast.Name(name), arguments):
                return self._invoke(self._globals[name], [self._value(each).operand for each in arguments])
        return self._read(self._place(node))

    def _invoke(self, callee: Kernel, operands: list[str]) -> _Value:
        match _definitions(callee.__module__)[callee.__name__].body[-1]:
            case ast.Raise(ast.Call(ast.Name("Instruction"), templates)):
                *earlier, last = map(ast.literal_eval, templates)
                if _TAKES_AN_ADDRESS.search([*earlier, last][0]):
                    operands[0] = self._pointer(operands[0])
                for template in earlier:
                    operands.append(self.emit(template.format(*operands)))
                instruction = last.format(*operands)
            case _:
                self._callees.append(callee)
                instruction = f"call i64 @{callee.__name__}({', '.join(f'i64 {each}' for each in operands)})"
        if instruction.startswith("call void"):
            self.lines.append(instruction)
            return _Value("0")
        return _Value(self.emit(instruction), callee.__globals__.get(callee.__annotations__["return"], int))
