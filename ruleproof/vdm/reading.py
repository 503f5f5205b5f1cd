from ruleproof.vdm.syntax.source import read_bytes as read_bytes  # TRANSITIONAL
