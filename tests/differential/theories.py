"""Each way of loading a formula into Z3."""

from ruleproof.solvers.encoding import BitVectors, Integers
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.queries import Numbers, Propositions

THEORIES = {
    "bit-vectors": lambda formula: Numbers(formula, BitVectors),
    "integers": lambda formula: Numbers(formula, Integers),
    "propositions": lambda formula: Propositions(formula, Circuit(), 1_000_000),
}
