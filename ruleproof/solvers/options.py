"""The numbers that tune the prover. None of them bears on soundness."""

from ruleproof.budget import SECOND

# The allowances, in steps, from which the strategies choose their costs.
QUICK = SECOND // 10  # This is for a query that is one of hundreds.
TURN = SECOND  # This is for a query that is worth a second try.
GUESSES = SECOND // 2  # This is for a query about guesses, which are dropped if it is not enough.
SPACER = SECOND  # This is for one attempt to solve for the invariants of a claim's loops.
SHRINKING = 3 * SECOND // 2  # This is for making a counterexample small.
TIDYING = SECOND // 4  # This is for the same, where a fault was planted and the failure is no news.
SHORT = 4 * SECOND  # This is for an attempt that has a good alternative.
MEDIUM = 10 * SECOND  # This is for improving on a verdict that is already established.
LONG = 20 * SECOND  # This is for an attempt whose alternative gives a weaker verdict.
EXHAUSTIVE = 240 * SECOND  # This is for widening over finite types, which can end in a proof.

# How the theories of a portfolio take turns.
TURN_PER_TERM = 500  # Each term adds these steps to a turn, since a large formula is slow to load again.
GROWTH = 4  # Each round is so many times the last, and the leading theory is one round ahead.
HEAD_START = 8  # Turns on a large board are so many times longer, since propositions nearly always win.
CIRCUIT_PER_TERM = 200  # Propositions are given up after looking at so many values for each term.

# Which theory leads.
LARGE_FORMULA = 2000  # From so many terms on, propositions lead.
MANY_SQUARES = 12  # They also lead with so many variables
FEW_KINDS = 16  # that have at most so many values each,
SMALL_RANGE = 512  # if no term has more values than this.
LONG_COUNT = 8  # And they lead where two counts of so many Booleans are compared.
LONG_SUM = 4  # Integers lead where a sum of so many amounts is compared.
FEW_VALUES = 8  # A summand with more values than this is an amount.
WIDEST_PRODUCT = 1 << 24  # Integers also lead where a factor has more values than this.

# How a formula is taken apart.
SMALL_FORMULA = 200  # A formula with fewer terms is solved whole.
VAST_HYPOTHESIS = 20_000  # A hypothesis of more terms is at first left out.
MOST_PARTS = 4000  # A formula with more parts is solved whole too.
MOST_BRANCHES = 16  # A part is split only on a variable with at most so many values.
MOST_BRANCHING = 5  # Such splits nest at most this deep.
FEWEST_STEERED = 6  # The variable must steer at least so many if-then-else terms.
MOST_STEERING = 3  # It steers a term if the condition has at most so many variables.

# Rounded arithmetic.
FEW_TRIALS = 200  # So many values are tried before any solver is asked,
MANY_TRIALS = 10_000  # and so many more before floats are turned into clauses.
MOST_BITS_BY_FLOATS = 128  # That is not done beside an integer with more bits than this.
VAST = 10**27  # Values are also tried where a number with more than so many is divided by a variable.
MOST_ROUNDING_LEMMAS = 1000  # Rounded results are compared with about so many other floats in all.
MOST_RELAXED_ROWS = 32  # Of a longer table of floats, only the range is used.
MOST_SIMPLER_DIGITS = 320  # A model's integer is cut short at so many places, to make it simpler.

# Quantifiers.
MOST_TRIGGERS = 64  # An axiom is instantiated in at most so many ways.
MOST_UNFOLDINGS = 3  # A recursive function is unfolded at most so often at each call.
MOST_INSTANCES = 40_000  # One query makes at most so many instances.
MOST_QUANTIFIED_CASES = 16  # A query that makes too many is split until it has so many cases.
LOOPING_WEIGHT = 4  # An instance that can trigger its own axiom again counts as a chain of so many.

# The limits behind a `bounded` verdict, which docs/verdicts.md lists for users.
MOST_ITEMS = 8  # Collections without a greatest length are widened to so many items.
MOST_ROUNDS = 256  # Loops and recursion are widened to so many rounds.
MOST_DEPTH = 24  # A machine is unrolled for so many steps.
MOST_CASES = 1024  # A claim is split unasked only on a parameter with at most so many values.
MOST_DIVISIONS = 3  # Unrolled loops with more divisions by unbounded numbers are checked on small integers.
SMALL_INTEGERS = 31  # Those lie within this distance of the simplest value.
FAR_INTEGERS = 4095  # A failure is then looked for within this distance.

# The runs from which invariants are guessed: how many, and the steps that each may take.
SHORT_RUNS = 16, SECOND // 50
MORE_RUNS = 40, SECOND // 100
RUNS_ON_COLLECTIONS = 40, SECOND // 30
LONG_RUNS = 2, SECOND // 4

# The values that a failed proof shows.
SHRINKING_ROUNDS = 6  # A candidate is read and made smaller so many times.
DEEPEST_SHRUNK = 3  # Trees of up to so many levels are tried first.
MOST_SHRUNK_ITEMS = 6  # Each time, so many more items of one kind are made small.

# The results of implicit functions.
WITNESS_ROUNDS = 24  # After so many witnesses, only small integers are covered.
WITNESS_INTEGERS = 16  # Those lie within this distance of the simplest value.
WITNESS_TERMS = 12  # So many terms are tried in place of a variable of the result.
MOST_RESULTS = 8  # A concrete call is offered so many results.
LONGEST_RESULT = 24  # Their collections have at most so many items.
