"""Random testing, on Hypothesis."""
