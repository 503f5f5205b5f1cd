"""Polynomials over the numbers that a loop can see, each of which is named by a Python expression."""

from __future__ import annotations

import ast
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ruleproof.engines.prove.inference.expressions import parsed

Monomial = tuple[str, ...]
"""The texts of its factors, in order. The empty one is the number 1."""

_HIGHEST_POWER = 8


@dataclass(frozen=True)
class Polynomial:
    terms: tuple[tuple[Monomial, int], ...] = ()

    @staticmethod
    def summing(terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
        factors = Counter[Monomial]()
        for monomial, factor in terms:
            factors[tuple(sorted(monomial))] += factor
        order = sorted(factors, key=lambda monomial: (-len(monomial), monomial))
        return Polynomial(tuple((each, factors[each]) for each in order if factors[each]))

    @staticmethod
    def of(source: str | int | ast.expr) -> Polynomial:
        """Whatever is not a sum, a product or a small power stands as a factor of its own."""
        match parsed(source) if isinstance(source, str) else source:
            case int(number) | ast.Constant(int(number)):
                return Polynomial.summing([((), int(number))])
            case ast.UnaryOp(ast.USub(), operand):
                return -Polynomial.of(operand)
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                other = Polynomial.of(right)
                return Polynomial.of(left) + (other if isinstance(operator, ast.Add) else -other)
            case ast.BinOp(left, ast.Mult(), right):
                return Polynomial.of(left) * Polynomial.of(right)
            case ast.BinOp(left, ast.Pow(), ast.Constant(int(power))) if power <= _HIGHEST_POWER:
                return math.prod([Polynomial.of(left)] * power, start=Polynomial.of(1))
            case node:
                is_tight = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript)
                return Polynomial((((ast.unparse(node) if is_tight else f"({ast.unparse(node)})",), 1),))

    def __add__(self, other: Polynomial | int) -> Polynomial:
        return Polynomial.summing([*self.terms, *([((), other)] if isinstance(other, int) else other.terms)])

    def __neg__(self) -> Polynomial:
        return Polynomial(tuple((monomial, -factor) for monomial, factor in self.terms))

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        return Polynomial.summing((a + b, x * y) for a, x in self.terms for b, y in other.terms)

    @property
    def atoms(self) -> list[str]:
        return list(dict.fromkeys(atom for monomial, _ in self.terms for atom in monomial))

    @property
    def is_linear(self) -> bool:
        return all(len(monomial) <= 1 for monomial, _ in self.terms)

    @property
    def offset(self) -> int:
        return dict(self.terms).get((), 0)

    def __str__(self) -> str:
        parts = []
        for monomial, factor in sorted(self.terms, key=lambda term: term[1] < 0):
            factors = [str(abs(factor))] * (abs(factor) != 1 or not monomial) + list(monomial)
            parts.append(f"{'+' if factor > 0 else '-'} {' * '.join(factors)}")
        text = " ".join(parts) or "+ 0"
        return text[2:] if text[0] == "+" else f"-{text[2:]}"

    def compared(self, relation: str) -> str:
        """The text of `self == 0` or `self >= 0`, with as few minus signs as may be."""
        left = Polynomial(tuple(term for term in self.terms if term[0] and term[1] > 0))
        if not left.terms and self.atoms:
            return (-self).compared({">=": "<=", "==": "=="}[relation])
        return f"{left} {relation} {left - self}"
