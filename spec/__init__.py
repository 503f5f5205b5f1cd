"""What must be true: each game's records, invariants and rules, as plainly as a rule book says them."""
