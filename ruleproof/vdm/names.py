from ruleproof.vdm.python.names import RESERVED, identifier  # TRANSITIONAL

__all__ = ["RESERVED", "identifier"]
