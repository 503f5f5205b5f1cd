"""From a term to a solver's answer: is there an assignment that makes it true?

Engines call `solver.satisfy`. Everything here reaches a back end through `queries.Query`, and only
`z3_queries` imports Z3. `cvc5_queries` is the back end of an audit.
"""
