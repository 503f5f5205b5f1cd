"""Search-based testing: inputs are changed step by step, toward the other outcome of each comparison."""
