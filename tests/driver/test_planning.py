"""A target with nothing for its command says which command to use."""

import pytest

from ruleproof import RuleproofError


def test_prove_sends_a_machine_with_only_liveness_to_check(decided):
    with pytest.raises(RuleproofError, match="use `check` for its liveness"):
        decided("""
            def flip(on: bool) -> bool: return not on
            m = Machine(initial=False, operations=[flip], properties=[eventually(lambda on: on)])
            """)
