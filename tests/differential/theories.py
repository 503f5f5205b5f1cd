"""Each way of loading a formula into Z3."""

from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.z3_queries import BitVectorQuery, ClauseQuery, IntegerQuery

THEORIES = {
    "bit-vectors": BitVectorQuery,
    "integers": IntegerQuery,
    "propositions": lambda formula: ClauseQuery(formula, Circuit(), 1_000_000),
}
