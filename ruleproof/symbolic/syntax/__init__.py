"""Python's expressions, statements and calls. They reach each other only through the `Evaluator`."""
