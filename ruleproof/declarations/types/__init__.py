"""Types as sets of values, and how they are read from annotations or inferred."""
