from tests.vdm.fuzzing import outcome, wrong_values


def test_random_expressions_have_the_values_of_the_manual(tmp_path):
    assert list(wrong_values(0, 400, tmp_path)) == []


def test_a_damaged_spec_is_translated_or_refused_with_its_place():
    assert set(map(outcome, range(120))) == {"syntax", "meaning", "translated"}
