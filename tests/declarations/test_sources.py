from ruleproof.declarations.sources import ProjectIndex, remember


def test_two_lambdas_on_one_line_are_told_apart(decided):
    found = decided("""
        low, high = (lambda result: result >= 0), (lambda result: result > 0)
        @ensure(low)
        def holds(x: Digit) -> int: return x
        @ensure(high)
        def fails(x: Digit) -> int: return x
    """)
    assert found.verdicts == {"holds": "proved", "fails": "refuted"}


def test_an_index_adds_each_module_once_and_forgets_a_replaced_text(tmp_path):
    added = []

    def add(texts, source):
        added.append(source.text)
        texts.add(source.text)

    index, first, second = ProjectIndex(set, add), str(tmp_path / "a.py"), str(tmp_path / "b.py")
    remember(first, "a", tmp_path)
    assert index.around(first) == {"a"}
    remember(second, "b", tmp_path)
    assert index.around(first) == index.around(second) == {"a", "b"} and added == ["a", "b"]
    remember(first, "c", tmp_path)
    assert index.around(second) == {"b", "c"}
