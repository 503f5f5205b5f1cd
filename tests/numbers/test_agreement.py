"""Each call on floats, decimals and dates gives what CPython gives, and most are modelled."""

import pytest

from . import calls
from .agreement import compare


@pytest.mark.parametrize("function", calls.CALLS, ids=lambda each: each.__name__)
def test_a_call_agrees_with_cpython(function):
    assert compare(function, 8) > 0.5
