"""Loop invariants and measures, which turn `bounded` into `proved`."""

import pytest

DIVISION = """
@ensure(lambda a, b, result: a == result[0] * b + result[1] and result[1] < b)
def divide(a: Nat, b: Nat1) -> tuple[Nat, Nat]:
    q, r = 0, a
    while r >= b:
        {marks}
        q, r = q + 1, r - b
        {late}
    return q, r
"""
INVARIANT = "loop_invariant(a == q * b + r and q >= 0 and r >= 0)"


@pytest.mark.parametrize(
    "marks, late, verdict, reason",
    [
        (f"{INVARIANT}; decreases(r)", "", "proved", ""),
        ("pass", f"{INVARIANT}; decreases(r)", "proved", ""),
        (INVARIANT, "decreases(r)", "proved", ""),
        ("decreases(r)", INVARIANT, "proved", ""),
        (INVARIANT, "", "proved", ""),
        (INVARIANT, "q, r = (q - 1, r + b) if q == 100_000 else (q, r)", "bounded", "add decreases"),
        ("loop_invariant(r >= 0); decreases(r)", "", "proved", ""),
        (
            "loop_invariant(r >= 0); decreases(r)",
            "q += q == 100_000",
            "bounded",
            "not shown from the loop invariants",
        ),
        (f"{INVARIANT}; decreases(q)", "", "refuted", ""),
        (f"{INVARIANT}; decreases(r)", "r -= q == 3", "refuted", ""),
        (f"{INVARIANT}; decreases(r)", "q += q == 100_000", "bounded", "induction fails"),
    ],
)
def test_division_by_subtraction(decided, without_hunting, marks, late, verdict, reason):
    row = decided(DIVISION.format(marks=marks, late=late), effort=0.02 if verdict == "bounded" else 1).only()
    assert (row.verdict, reason in (row.reason or "")) == (verdict, True), row.reason


PROVED = {
    "root by counting": """
        @ensure(lambda n, result: result * result <= n < (result + 1) * (result + 1))
        def f(n: Nat) -> Nat:
            r = 0
            while (r + 1) * (r + 1) <= n:
                loop_invariant(r >= 0 and r * r <= n)
                decreases(n - r)
                r += 1
            return r
    """,
    "root by halving": """
        import math
        @ensure(lambda n, result: result == math.isqrt(n))
        def f(n: Nat) -> Nat:
            low, high = 0, n + 1
            while high - low > 1:
                loop_invariant(0 <= low < high and low * low <= n < high * high)
                decreases(high - low)
                middle = (low + high) // 2
                if middle * middle <= n:
                    low = middle
                else:
                    high = middle
            return low
    """,
    "Euclid against the library": """
        import math
        @ensure(lambda a, b, result: result == math.gcd(a, b) and a % result == 0 and b % result == 0)
        def f(a: Nat1, b: Nat) -> Nat1:
            x, y = a, b
            while y:
                loop_invariant(x > 0 and y >= 0 and math.gcd(x, y) == math.gcd(a, b))
                decreases(y)
                x, y = y, x % y
            return x
    """,
    "Euclid by subtraction": """
        import math
        @ensure(lambda a, b, result: result == math.gcd(a, b))
        def f(a: Nat1, b: Nat1) -> Nat1:
            x, y = a, b
            while x != y:
                loop_invariant(x > 0 and y > 0 and math.gcd(x, y) == math.gcd(a, b))
                decreases(x + y)
                if x > y:
                    x -= y
                else:
                    y -= x
            return x
    """,
    "Euclid against a recursive definition": """
        @measure(lambda b: b)
        def gcd(a: Nat, b: Nat) -> Nat:
            return a if b == 0 else gcd(b, a % b)
        @ensure(lambda a, b, result: result == gcd(a, b))
        def f(a: Nat, b: Nat) -> Nat:
            x, y = a, b
            while y:
                loop_invariant(x >= 0 and y >= 0 and gcd(x, y) == gcd(a, b))
                decreases(y)
                x, y = y, x % y
            return x
    """,
    "recursive Euclid gives a common divisor": """
        @measure(lambda b: b)
        @ensure(lambda a, b, result: a % result == 0 and b % result == 0)
        def f(a: Nat1, b: Nat) -> Nat1:
            return a if b == 0 else f(b, a % b)
    """,
    "every common divisor is kept": """
        @theorem
        @require(lambda a, b, d: a % d == 0 and b % d == 0)
        def f(a: Nat, b: Nat, d: Nat1) -> bool:
            while b > 0:
                loop_invariant(a % d == 0 and b % d == 0)
                decreases(b)
                a, b = b, a % b
            return a % d == 0
    """,
    "a sum over a range": """
        @ensure(lambda n, result: 2 * result == n * (n + 1))
        def f(n: Nat) -> int:
            total = 0
            for k in range(1, n + 1):
                loop_invariant(2 * total == k * (k - 1))
                total += k
            return total
    """,
    "a power by squaring": """
        @ensure(lambda b, n, result: result == b**n)
        def f(b: int, n: Nat) -> int:
            total, x, k = 1, b, n
            while k > 0:
                loop_invariant(k >= 0 and total * x**k == b**n)
                decreases(k)
                if k % 2:
                    total *= x
                x, k = x * x, k // 2
            return total
    """,
    "a power by multiplying": """
        @ensure(lambda n, result: result == 2**n)
        def f(n: Nat) -> int:
            total = 1
            for k in range(n):
                loop_invariant(total == 2**k)
                total *= 2
            return total
    """,
    "nested loops": """
        @ensure(lambda a, b, result: result == a * b)
        def f(a: Nat, b: Nat) -> int:
            total = 0
            for i in range(a):
                loop_invariant(total == i * b)
                j = 0
                while j < b:
                    loop_invariant(total == i * b + j)
                    decreases(b - j)
                    total, j = total + 1, j + 1
            return total
    """,
    "a measure that is a tuple": """
        @measure(lambda m, n: (m, n))
        @ensure(lambda n, result: result > n)
        def f(m: Nat, n: Nat) -> Nat:
            return n + 1 if m == 0 else f(m - 1, 1) if n == 0 else f(m - 1, f(m, n - 1))
    """,
    "a field": """
        @dataclass
        class Counter:
            count: int
        @snapshot(lambda counter: counter.count, name="count")
        @ensure(lambda counter, n, OLD: counter.count == OLD.count + n)
        def f(counter: Counter, n: Nat) -> None:
            start = counter.count
            for k in range(n):
                loop_invariant(counter.count == start + k)
                counter.count += 1
    """,
}


@pytest.mark.parametrize("name", PROVED)
def test_an_integer_algorithm_is_proved_for_all_inputs(write, cli, name):
    # In a process of its own, since what Z3 does with products depends on all that it has done before.
    done = cli("prove", write(PROVED[name]), "--require", "proved", "--timeout", 100)
    assert done.returncode == 0, done.stdout


FALSE_FAR_OUT = {
    "a list changes": """
        @ensure(lambda result: result < 1000)
        def f(n: Nat) -> int:
            box = [0]
            for k in range(n):
                loop_invariant(True)
                box[0] += 1
            return box[0]
    """,
    "a closure changes a variable": """
        @ensure(lambda result: result < 1000)
        def f(n: Nat) -> int:
            count = 0
            def bump():
                nonlocal count
                count += 1
            while n > 0:
                decreases(n)
                bump()
                n -= 1
            return count
    """,
    "a variable changes its type": """
        @ensure(lambda result: result)
        def f(n: Nat) -> bool:
            x, ok = 0, True
            for k in range(n):
                loop_invariant(ok)
                ok = x is not None
                x = None if k == 1000 else 0
            return ok
    """,
    "an iterator is used up": """
        @ensure(lambda result: result)
        def f(n: Nat) -> bool:
            items, ok = (each for each in (1, 2)), True
            for k in range(n):
                loop_invariant(ok)
                if k in (1000, 2000):
                    ok = sum(items) == 3
            return ok
    """,
    "a round skips the measure": """
        @ensure(lambda result: result == 0)
        def f(n: Nat) -> int:
            k = 0
            while k < n:
                if k == 1000:
                    continue
                decreases(n - k)
                k += 1
            return 0
    """,
    "the callee's contract is false": """
        @measure(lambda n: n)
        def g(n: Nat) -> Tiny:
            return 0 if n == 0 else 5 if n == 1000 else g(n - 1)
        @theorem
        @require(lambda n: n > 1000)
        def f(n: Nat) -> bool:
            return g(n) <= 2
    """,
    "the measure stops falling": """
        @measure(lambda n: min(n, 1000))
        @ensure(lambda result: result == 0)
        @require(lambda n: n != 1001)
        def f(n: Nat) -> int:
            return 0 if n == 0 else f(n - 1)
    """,
    "two calls choose differently": """
        @measure(lambda n: n)
        def g(n: Nat) -> bool:
            return choose((False, True)) if n <= 1000 else g(n - 1)
        @theorem
        @require(lambda n: n > 2000)
        def f(n: Nat) -> bool:
            return g(n) == g(n)
    """,
}


@pytest.mark.parametrize("name", FALSE_FAR_OUT)
def test_what_fails_only_after_many_rounds_is_not_proved(decided, without_hunting, name):
    assert decided(FALSE_FAR_OUT[name], timeout=2).only().verdict != "proved"


@pytest.mark.parametrize("command", ["prove", "test"])
def test_a_measure_that_does_not_fall_is_refuted(decided, command):
    row = decided(
        """
        @measure(lambda n: n % 4)
        @ensure(lambda result: result == 0)
        def f(n: Digit) -> int:
            return 0 if n == 0 else f(n - 1)
        """,
        command,
    ).only()
    assert "the measure of f must fall, but goes from 0 to 3" in row.counterexample.error


def test_a_loop_of_remainders_without_annotations_is_bounded(decided):
    row = decided(
        """
        @ensure(lambda a, b, result: a % result == 0 and b % result == 0)
        def gcd(a: Nat1, b: Nat) -> Nat1:
            while b:
                a, b = b, a % b
            return a
        """
    ).only()
    assert (row.verdict, row.reason) == ("bounded", "a in 1..32; b in 0..31")


FALSE_AT_ONCE = {
    "the test changes something": """
        @ensure(lambda result: False)
        def f(n: Nat) -> int:
            todo = [-1, 0]
            while todo.pop() >= 0:
                decreases(n)
            return 0
    """,
    "a pattern takes the loop's variable": """
        @ensure(lambda result: result < 0)
        def f(n: Nat1) -> int:
            last = -1
            for k in range(n):
                match n:
                    case k:
                        pass
                loop_invariant(last < 0)
                last = k - n
            return last
    """,
    "the result's type is empty": """
        @measure(lambda n: n)
        @ensure(lambda result: True)
        def f(n: Nat) -> Annotated[int, Predicate(lambda x: x != x)]:
            return 1 // 0
    """,
    "the measure rises through another function": """
        @measure(lambda k: k)
        def g(k: Nat, n: Nat) -> int:
            return g(k - 1, n) if k > 0 else f(n, 0) if n == 7 else 0
        @measure(lambda n: n)
        @require(lambda n, k: k < 2)
        @ensure(lambda result: True)
        def f(n: Nat, k: Nat) -> int:
            return g(k, 7) if n == 1 and k == 1 else 0
    """,
    "a false invariant is caught": """
        @ensure(lambda result: True)
        def f(n: Nat) -> None:
            try:
                for k in range(n):
                    loop_invariant(k > 0)
            except Exception:
                pass
    """,
}


@pytest.mark.parametrize("name", FALSE_AT_ONCE)
def test_what_induction_supposes_hides_no_failure(decided, name):
    assert decided(FALSE_AT_ONCE[name]).only().verdict == "refuted"
