import pytest

from ruleproof.declarations.types.annotations import record_type
from ruleproof.project.loading.loader import open_spec


@pytest.mark.parametrize(
    "start, later, expected",
    [
        ("0", "self.x -= n", "int"),
        ("n", "pass", "int"),
        ("None", "self.x = n", "None | int"),
        ("[]", "self.x.append(n)", "list[int]"),
        ("{}", "self.x[name] = self.x.get(name, 0) + n", "dict[str, int]"),
        ("set()", "self.x.add(name)", "set[str]"),
        ("list(items) if items is not None else []", "pass", "list[int]"),
        ("items or []", "pass", "list[int]"),
        ("max(n > 0, False)", "pass", "bool"),
        ("limit", "pass", "int | None"),
        ("0", "other = self; other.x = None", None),
        ("[]", "pass", None),
        ("0", "self.x = n / 2", None),
        ("None", "self.x = unknown(n)", None),
        ("0", "self.x, _ = divmod(n, 2)", None),
        ("0", "n = name; self.x = n", None),
    ],
)
def test_an_attribute_has_the_type_of_all_that_is_assigned_to_it(write, start, later, expected):
    file = write(f"""
        class C:
            def __init__(self, n: Digit, items: list[Digit] | None, limit: int = None):
                self.x = {start}
            def change(self, n: Digit, name: str):
                {later}
    """)
    found = record_type(open_spec(file.parent, {}).module("sample").C).fields.get("x")
    assert (found and str(found)) == expected


def test_a_wrong_inference_is_no_refutation(decided):
    found = decided("""
        @invariant(lambda self: True)
        class D:
            def __init__(self):
                self.x = [0]
            def clear(self) -> None:
                same = self.x
                same.append(None)
    """)
    assert found.verdicts["D.clear"] == "unsupported"


def test_an_attribute_may_keep_its_class_default_or_be_missing(decided, without_hunting):
    found = decided("""
        @invariant(lambda self: True)
        class Meter:
            last = None
            def record(self, n: int) -> None:
                self.last = n
            def since(self, n: int) -> int:
                return n - self.last
        @invariant(lambda self: True)
        class Watch:
            def start(self, n: int) -> None:
                self.began = n
            def since(self, n: int) -> int:
                return n - self.began
    """).verdicts
    assert (found["Meter.since"], found["Watch.since"]) == ("refuted", "unsupported")


def test_a_wrong_inference_does_not_stop_the_tester(decided):
    text = """
        @invariant(lambda self: len(self.x) >= 1)
        class D:
            def __init__(self):
                self.x = [0]
            def mark(self) -> None:
                same = self.x
                same.append(None)
    """
    assert decided(text, "test", effort=0.1).verdicts["D.mark"] == "tested"
