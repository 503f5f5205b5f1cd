"""TRANSITIONAL: the old home of two names."""

from ruleproof.declarations.types.annotations import type_of
from ruleproof.declarations.types.vdm_values import in_vdm

__all__ = ["in_vdm", "type_of"]
