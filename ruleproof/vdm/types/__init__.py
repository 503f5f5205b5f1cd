"""The static semantics of VDM-SL: modules and their names, types, and the effects of operations."""
