"""One module for each kind of value. `datamodel.kind` says what a kind can define."""
