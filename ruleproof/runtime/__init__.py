"""CPython under contracts and types. This is the meaning that every engine must match."""
