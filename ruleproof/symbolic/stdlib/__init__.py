"""Models of Python's built-in functions and methods, and of its library. What is not here is refused."""
