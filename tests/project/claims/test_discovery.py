def test_a_decorator_without_wraps_hides_no_contract(decided):
    found = decided("""
        def traced(function):
            def wrapper(*args):
                return function(*args)
            return wrapper

        @traced
        @ensure(lambda result: result > 0)
        def size(n: int) -> int:
            return abs(n)
    """)
    assert found.verdicts == {"size": "refuted"}
