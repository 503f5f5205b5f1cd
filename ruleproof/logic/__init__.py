"""The term language: Booleans and exact integers, hash-consed, each with its possible values.

Terms know no solver. Every operation is total (`x // 0` is 0), because whether Python would
have raised is a separate term. Build terms only with the functions here, which simplify.
"""

from ruleproof.logic.arithmetic import (
    absolute,
    bitwise,
    clamp,
    floor_divide,
    maximum,
    minimum,
    modulo,
    multiply,
)
from ruleproof.logic.choice import at_most, equal, iff, ite, less, select, within
from ruleproof.logic.connectives import all_of, any_of, both, conjuncts, either, negate
from ruleproof.logic.domain import Domain
from ruleproof.logic.linear import add, as_int, scale, subtract
from ruleproof.logic.term import FALSE, TRUE, Op, Term, boolean, flag, integer, postorder, variable

__all__ = [
    "FALSE",
    "TRUE",
    "Domain",
    "Op",
    "Term",
    "absolute",
    "add",
    "all_of",
    "any_of",
    "as_int",
    "at_most",
    "bitwise",
    "boolean",
    "both",
    "clamp",
    "conjuncts",
    "either",
    "equal",
    "flag",
    "floor_divide",
    "iff",
    "integer",
    "ite",
    "less",
    "maximum",
    "minimum",
    "modulo",
    "multiply",
    "negate",
    "postorder",
    "scale",
    "select",
    "subtract",
    "variable",
    "within",
]
