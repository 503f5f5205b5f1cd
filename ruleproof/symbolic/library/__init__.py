"""Models of the built-in functions and methods. What is not here is refused."""
