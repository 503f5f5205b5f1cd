"""`in` on a flag asks whether all the bits of another are set."""


def test_a_flag_is_in_those_that_have_all_its_bits(decided):
    found = decided("""
        from enum import Flag
        class Right(Flag):
            READ = 1
            WRITE = 2
            RUN = 4
        @theorem
        def granted(rights: Right) -> bool: return Right.READ in rights | Right.READ
        @theorem
        def as_masked(rights: Right) -> bool:
            both = Right.READ | Right.RUN
            return (both not in rights) == (rights & both != both)
        @theorem
        def always(one: Right, rights: Right) -> bool: return one in rights
        @theorem
        def number(rights: Right) -> bool: return 1 in rights or True
        """)
    assert found.verdicts == {
        "granted": "proved",
        "as_masked": "proved",
        "always": "refuted",
        "number": "refuted",
    }
