"""The course: lessons as data, and the marking of their exercises by the engines."""
