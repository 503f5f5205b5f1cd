"""Models for short strings and bytes, which are rows of letters, and for regular expressions."""
