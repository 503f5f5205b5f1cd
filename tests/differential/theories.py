"""Each way of loading a formula into Z3."""

from ruleproof.engines.smt.encoding import BitVectors, Integers
from ruleproof.engines.smt.propositions import Circuit
from ruleproof.engines.smt.queries import Numbers, Propositions

THEORIES = {
    "bit-vectors": lambda formula: Numbers(formula, BitVectors),
    "integers": lambda formula: Numbers(formula, Integers),
    "propositions": lambda formula: Propositions(formula, Circuit(), 1_000_000),
}
