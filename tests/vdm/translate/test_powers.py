"""`**` and `comp`."""

import pytest

from tests.vdm.conftest import answers


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(1 / 100) ** 0.5 = 0.1", "true"),
        ("(8 / 27) ** (-2 / 3) = 9 / 4", "true"),
        ("(2 ** 0.5) ** 2 = 2", "false"),
        ("2 ** 3 ** 2", "512"),
        ("-2 ** 2 + 2 ** -1", "-3.5"),
        ("(double ** 2 comp next)(1)", "8"),
        ("(next comp double ** 2)(1)", "5"),
    ],
)
def test_powers_bind_tightest_and_exact_roots_are_exact(vdm, expression, value):
    text = "functions double : nat -> nat double(n) == 2 * n; next : nat -> nat next(n) == n + 1"
    assert answers(vdm(text), [expression]) == [value]
