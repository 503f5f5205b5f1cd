"""Writes loops whose rounds update several totals, directly and under other names.

Over a set, the evaluator must not take one order for all unless the rounds commute. With an invariant, it
must forget all that a round can write.
"""

from tests.differential.assignments import indent
from tests.differential.functions import Functions

TALLY = """\
class Tally:
    def __init__(self):
        self.n = 0
    def add(self, amount):
        self.n += amount
    @property
    def next(self):
        self.n += 1
        return self.n"""
TOTALS = (  # The lines that start a total, its updates by {0}, and expressions that read it.
    (
        ["t = 0", "def add_t(n):", "    nonlocal t", "    t += n", "get_t = lambda: t"],
        ["t += {0}", "t += {0}", "t -= {0}", "t *= 2", "t ^= {0}", "t = {0}", "add_t({0})", "(t := t + {0})"],
        ["t", "get_t()"],
    ),
    (["m = 0"], ["m = max(m, {0})", "m = min({0}, m)", "m = {0} if {0} > m else m"], ["m"]),
    (["f = False"], ["f = True", "f = True", "f = 1", "f = not f", "f = f or {0} > 1"], ["f + (f is True)"]),
    (
        ["u = set()", "u_too = u", "add_u = u.add"],
        ["u.add({0} % 4)", "u |= {{{0} % 4}}", "u_too.discard({0} % 4)", "add_u({0} % 4)"],
        ["sum(u) + len(u)", "len(u_too)"],
    ),
    (
        ["d = {0: 0, 1: 0}", "d_too = [d]"],
        ["d[{0} % 2] += 1", "d[x % 2] = {0}", "d_too[0][0] += {0}", "d[x % 3] = d.get(x % 3, 0) + {0}"],
        ["d[0] - 2 * d[1]", "d_too[0][0]"],
    ),
    (
        ["s = [0]", "s_too = s", "put = s.append"],
        ["s.append({0})", "put({0})", "s_too[0] += {0}", "s += [{0}]"],
        ["digest(s)", "len(s_too)", "s[-1]"],
    ),
    (
        ["b = Tally()", "b_too = b", "add_b = b.add"],
        ["b.n += {0}", "b_too.add({0})", "add_b({0})", "b.next", "b_too = Tally()"],
        ["b.n", "b_too.n", "b.next"],
    ),
    (["i = iter([1, 2, 4])"], ["next(i, 0)"], ["next(i, 0)"]),
)
# CPython goes through none of these in ascending order. The long ones are too long to try each order.
SETS = "{8, 1, -1}", "{a % 2 - 2, 2}", "{16, 9, 2, -5, 4, -3, 30, 7}", "{n - 4 for n in range(9) if n != a}"


class Rounds(Functions):
    def update(self, totals):
        amount = self.pick("x", "x", "1", "(x % 3)", f"(x * ({self.pick(*self.pick(*totals)[2])}) % 5)")
        line = self.pick(*self.pick(*totals)[1]).format(amount)
        if self.chance(0.6):
            return [line]
        ending = self.pick([], [], [], ["break"], ["continue"], ["return 77"], ["return x"])
        return [f"if {self.pick('x > 1', 'x % 2', 'x == a', 'x < 0')}:", *indent([line, *ending])]

    def rounds(self):
        self.features.add("loop with an alias")
        totals = self.random.sample(TOTALS, self.pick(1, 2, 2, 3))
        body = [line for _ in range(self.pick(1, 2, 2, 3)) for line in self.update(totals)]
        header = self.pick(
            *[[f"for x in {self.pick(*SETS)}:"]] * 4,
            ["for x in range(a % 5):", "    loop_invariant(True)"],
            ["x = a % 5", "while x > 0:", "    loop_invariant(x > 0)", "    decreases(x)", "    x -= 1"],
        )
        start = [line for lines, _, _ in totals for line in lines]
        if "b = Tally()" in start:
            self.define(*TALLY.splitlines())
        result = " + ".join(f"{2 * at + 1} * ({reads[0]})" for at, (_, _, reads) in enumerate(totals))
        name = self.fresh("work")
        self.define(*self.function(f"{name}(a)", [*start, *header, *indent(body), f"return {result}"]))
        return f"{name}(a)"
