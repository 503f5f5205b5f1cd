"""The models of built-in functions and methods on collections and strings of any size."""
