"""The functions that stand in for a callable parameter. Each is a table, and is written as a lambda."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Sequence
from typing import Any


class Tabled:
    def __init__(
        self, arity: int | None, cases: Sequence[tuple[tuple[Any, ...], Any]], otherwise: Any
    ) -> None:
        """Without an arity it takes any arguments. Each case has some arguments and their result."""
        self.arity, self.cases, self.otherwise = arity, cases, otherwise
        self.__name__ = self.__qualname__ = "<lambda>"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.arity is not None and (kwargs or len(args) != self.arity):
            raise TypeError(f"<lambda>() takes {self.arity} positional argument{'s' * (self.arity != 1)}")
        return copy.deepcopy(next((result for key, result in self.cases if args == key), self.otherwise))

    def text(self, of_part: Callable[[Any], str]) -> str:
        count = self.arity or 0
        names = list("xyz"[:count]) if count <= 3 else [f"x{at}" for at in range(count)]
        head = " *args, **kwargs" if self.arity is None else f" {', '.join(names)}".rstrip()
        tested = names[0] if count == 1 else f"({', '.join(names)})"
        cases = (
            f"{of_part(result)} if {tested} == {of_part(key[0] if count == 1 else key)} else "
            for key, result in self.cases
        )
        return f"lambda{head}: {''.join(cases)}{of_part(self.otherwise)}"


def read_tabled(node: ast.Lambda, value_of: Callable[[ast.expr], Any]) -> Tabled:
    """Only the forms that `Tabled.text` writes are read, so no code is run."""
    names, body, cases = [each.arg for each in node.args.args], node.body, []
    tested = names[0] if len(names) == 1 else f"({', '.join(names)})"
    while isinstance(body, ast.IfExp):
        match body.test:
            case ast.Compare(left, [ast.Eq()], [right]) if ast.unparse(left) == tested:
                key = value_of(right)
                cases.append(((key,) if len(names) == 1 else key, value_of(body.body)))
            case _:
                raise ValueError("a lambda can only compare its arguments with values")
        body = body.orelse
    return Tabled(None if node.args.vararg else len(names), cases, value_of(body))
