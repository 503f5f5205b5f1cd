"""Chess, as FIDE's rules of play state it."""
