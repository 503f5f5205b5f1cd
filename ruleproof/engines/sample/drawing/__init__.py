"""Random values of a type, and random changes to them."""
