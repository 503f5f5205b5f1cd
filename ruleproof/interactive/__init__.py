"""`prove`, `check` and `test` as functions, for notebooks and scripts."""
