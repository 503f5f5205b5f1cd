import subprocess
import sys


def test_an_invariant_makes_a_record_finite_in_plain_python(write):
    file = write("""
        import sys
        from ruleproof import vdmsl
        @invariant(lambda self: 1 <= self.n <= 3)
        @dataclass(frozen=True)
        class Die:
            n: int
        print("ruleproof.symbolic" in sys.modules, [each.n for each in vdmsl.values(Die)])
    """)
    done = subprocess.run([sys.executable, file], capture_output=True, text=True, timeout=120)
    assert done.stdout == "False [1, 2, 3]\n"
