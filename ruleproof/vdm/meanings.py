"""What an expression or a name stands for while it is translated."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ruleproof.vdm import code
from ruleproof.vdm.code import Code
from ruleproof.vdm.modules import Definition
from ruleproof.vdm.syntax import VdmError
from ruleproof.vdm.types import BOOL, Type


class Mismatch(VdmError):
    """No value of an expression's type suits the place where it stands."""


class Expr(NamedTuple):
    code: Code
    type: Type
    is_test: bool = False
    """Whether it is a Python `bool`, which the spec's own truth values need not be."""


def truth(test: Code) -> Expr:
    return Expr(test, BOOL, is_test=True)


@dataclass(eq=False)
class Variable:
    python: str
    type: Type
    is_assignable: bool = False
    is_used: bool = False

    def read(self) -> Expr:
        self.is_used = True
        return Expr(code.name(self.python), self.type)


@dataclass(eq=False)
class Routine:
    """A `def`. It takes the variables that it has captured, and then all its groups of parameters at once."""

    title: str
    python: str
    groups: list[list[Type]]
    result: Type
    is_test: bool = False
    captured: tuple[Variable, ...] = ()
    operation: Definition | None = None
