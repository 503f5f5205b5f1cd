"""The state of one evaluation. Each part is an object that only its own module changes."""
