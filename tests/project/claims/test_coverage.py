"""A claim is not proved where an ordinary call that it seems to cover would fail."""

import pytest


@pytest.mark.parametrize(("value", "verdict"), [("", "bounded"), (" = 0", "proved")])
def test_a_class_without_a_constructor_may_lack_its_attributes(decided, value, verdict):
    row = decided(f"""
        class Meter:
            n: Nat{value}
            @ensure(lambda result: result >= 0)
            def read(self) -> int: return self.n
        """).only()
    assert row.verdict == verdict
    assert ("each Meter has its attribute n, which may be unset" in str(row.reason)) == (not value)
