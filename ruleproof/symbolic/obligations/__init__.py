"""Claims as terms: what the engines get from the evaluator."""
