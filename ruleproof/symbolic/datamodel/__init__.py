"""Python's data model on symbolic values: what every kind of value implements, and builds on."""
