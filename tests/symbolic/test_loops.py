"""What a loop writes and whether its rounds commute are shown by evaluation, whatever the syntax suggests."""

import textwrap

import pytest

from ruleproof.driver.deciding import hunting
from tests.conftest import HEADER, run

SHARED = """
@dataclass
class Box:
    n: int
    def bump(self): self.n += 1
    @property
    def next(self):
        self.n += 1
        return self.n
def bump(box): box.n += 1
def names(**given): return tuple(given)
"""

# What comes before the loop, the body of `for k in range(n)`, and the count that each round adds one to.
WRITES = {
    "alias": ("a = Box(0); b = a", "b.n += 1", "a.n"),
    "helper": ("a = Box(0)", "bump(a)", "a.n"),
    "stored method": ("a = Box(0); go = a.bump", "go()", "a.n"),
    "property": ("a = Box(0)", "a.next", "a.n"),
    "nested object": ("a = [Box(0)]", "a[0].n += 1", "a[0].n"),
    "item": ("a = [0, 5]", "a[0] += 1", "a[0]"),
    "tuple": ("a = (0, 5)", "a = (a[0] + 1, 5)", "a[0]"),
    "nonlocal": ("a = 0\ndef go():\n    nonlocal a\n    a += 1", "go()", "a"),
    "walrus": ("a = 0", "[(a := a + 1) for _ in (0,)]", "a"),
    "capture": ("a = 0", "match a + 1:\n    case a: pass", "a"),
    "finally": ("a = Box(0)", "try: continue\nfinally: bump(a)", "a.n"),
}


def counting(before, body, count, is_true):
    invariant = f"{count} == k" if is_true else "True"
    loop = f"for k in range(n):\n    loop_invariant({invariant})\n{textwrap.indent(body, '    ')}"
    return f"{before}\n{loop}\nreturn {count} {'== n' if is_true else '< 1000'}"


TRUE_OF_ANY_COUNT = {name: counting(*row, True) for name, row in WRITES.items()} | {
    "a test with a walrus": """
        i = 0
        while (i := i + 1) < n:
            loop_invariant(0 < i < n); decreases(n - i)
        return i >= n
    """,
    "a temporary is deleted": """
        t = 0
        for k in range(n):
            loop_invariant(True)
            t = k
            del t
        return True
    """,
    "a continue that is never reached": """
        for k in range(n):
            if k < 0: continue
            loop_invariant(k >= 0)
        return True
    """,
}

FALSE_OF_SOME_COUNT = {name: counting(*row, False) for name, row in WRITES.items()} | {
    "one write enables the next": """
        a, b, c = Box(0), Box(0), Box(0)
        for k in range(n):
            loop_invariant(True)
            if b.n > 1000: bump(c)
            if a.n > 1000: bump(b)
            bump(a)
        return c.n == 0
    """,
    "del": """
        a = 0
        for k in range(n):
            loop_invariant(True)
            if k == 1000: del a
        return a == 0
    """,
    "except as": """
        a = 0
        for k in range(n):
            loop_invariant(True)
            try: 1 // (k - 1000)
            except ZeroDivisionError as a: pass
        return a == 0
    """,
    "an iterator advances": """
        it = iter([1, 2])
        for k in range(n):
            loop_invariant(True)
            if k == 1000: next(it)
        return next(it) == 1
    """,
    "a list grows": """
        a = []; put = a.append
        for k in range(n):
            loop_invariant(True)
            if k == 1000: put(k)
        return not a
    """,
    "an object is swapped for an equal one": """
        a = Box(0); b = a
        for k in range(n):
            loop_invariant(True)
            if k == 1000: b = Box(0)
        b.n = 1
        return a.n == 1
    """,
    "the invariant writes": """
        a = Box(0)
        for k in range(n):
            loop_invariant(a.next > 0)
        return a.n < 1000
    """,
    "the test writes": """
        a = Box(0)
        while a.next < n:
            decreases(n - a.n)
        return a.n < 1000
    """,
    "the test is stale": """
        i = 0
        while i < n:
            i += 1
            decreases(n - i)
            if i == n > 1000: return False
        return True
    """,
    "the measure is replaced": """
        decreases = lambda amount: None
        while n == 1000:
            decreases(n)
        return True
    """,
    "a continue skips the measure": """
        while n > 0:
            loop_invariant(True)
            if n == 1000: continue
            n -= 1
            decreases(n)
        return True
    """,
    "the test yields": """
        def ticks():
            i = 0
            while (yield i) is None and i < n:
                decreases(n - i)
                i += 1
        return len(list(ticks())) < 1000
    """,
    "inside a round over a set": """
        total = 0
        for x in {1, 2}:
            for k in range(n):
                loop_invariant(True)
                total += 1
        return total < 1000
    """,
    "a round's own variable": """
        for x in {1, 2}:
            a = 0
            for k in range(n):
                loop_invariant(True)
                match a + 1:
                    case a: pass
            if a > 1000: return False
        return True
    """,
    "the else clause": """
        a = Box(0)
        for k in range(n):
            loop_invariant(True)
            bump(a)
        else:
            return a.n < 1000
        return True
    """,
    "a late pick": """
        a = Box(0)
        for k in range(n):
            loop_invariant(True)
            if k == 1000 and choose((False, True)): bump(a)
        return a.n == 0
    """,
}

# These have ten possible members, too many to try each order.
TRUE_IN_EVERY_ORDER = {
    "sum": "t = 0\nfor x in s:\n    t += x\n    t -= 1\nreturn t == sum(s) - len(s)",
    "maximum": "m = 0\nfor x in s:\n    if x > m: m = x\nreturn m == max(s, default=0)",
    "minimum": "m = 9\nfor x in s: m = min(m, x)\nreturn m == min(s, default=9)",
    "tally": "d = {}\nfor x in s: d[x % 2] = d.get(x % 2, 0) + 1\nreturn sum(d.values()) == len(s)",
    "union": "u = set()\nfor x in s: u |= {x}\nreturn u == s",
    "flag and break": """
        f = False
        for x in s:
            if x > 4:
                f = True
                break
        return f == any(x > 4 for x in s)
    """,
    "else": "for x in s:\n    if x > 4: break\nelse: return all(x < 5 for x in s)\nreturn max(s) > 4",
    "nested": "t = 0\nfor x in s:\n    for y in {1, 2}: t += y\nreturn t == 3 * len(s)",
    "nested return": "for x in s:\n    for y in s:\n        if x + y > 18: return False\nreturn True",
    "an inner total": """
        t = 0
        for x in s:
            c = 0
            for y in s: c += y == x
            t += c
        return t == len(s)
    """,
    "match": """
        t = 0
        for x in s:
            match x:
                case 0: pass
                case y: t += y
        return t == sum(s)
    """,
    "try": """
        t = 0
        for x in s:
            try: y = x // x
            except ZeroDivisionError: y = 0
            t += y
        return t == len(s - {0})
    """,
    "pairs": "return max(((x % 2, x) for x in s), default=(0, 0))[1] < 10",
}

# Each holds if the members of S come in ascending order, and fails in some other.
FALSE_IN_SOME_ORDER = {
    "last": "for x in S: last = x\nreturn last == 3",
    "first": "for x in S: return x == 1",
    "two results": "for x in S:\n    if x == 1: return True\n    if x == 2: return False",
    "break or return": "for x in S:\n    if x == 1: break\n    if x == 2: return False\nreturn True",
    "count to a break": "t = 0\nfor x in S:\n    t += 1\n    if x == 3: break\nreturn t == 3",
    "a flag in another round": """
        f = False
        for x in S:
            if x == 1: f = True
            if x == 3: break
        return f
    """,
    "two flags": "f = 0\nfor x in S:\n    if x == 1: f = 1\n    if x == 3: f = 2\nreturn f == 2",
    "1 and True": """
        f = 0
        for x in S:
            if x == 1: f = 1
            if x == 3: f = True
        return isinstance(f, bool)
    """,
    "sum and product": "t = 0\nfor x in S:\n    if x == 1: t += 1\n    if x == 3: t *= 2\nreturn t == 2",
    "add and discard": """
        u = set()
        for x in S:
            if x == 1: u.add(0)
            if x == 3: u.discard(0)
        return not u
    """,
    "tuples": "t = ()\nfor x in S: t += (x,)\nreturn t[0] == 1",
    "append": "t = []\nfor x in S: t.append(x)\nreturn t[0] == 1",
    "stored append": "t = []; put = t.append\nfor x in S: put(x)\nreturn t[0] == 1",
    "an alias reads": """
        t = []; u = t; c = 0
        for x in S:
            t.append(x)
            c += x * len(u)
        return c in (0, 14)
    """,
    "a closure reads": """
        t = 0; c = 0; get = lambda: t
        for x in S:
            t += x
            c += get()
        return c in (0, 10)
    """,
    "property": "b = Box(0); t = 0\nfor x in S: t += x * b.next\nreturn t == 14",
    "one key": "d = {}\nfor x in S: d[0] = x\nreturn d[0] == 3",
    "equal values": "d = {}\nfor x in S: d[0] = True if x == 3 else 1\nreturn isinstance(d[0], bool)",
    "insertion": "d = {}\nfor x in S: d[x] = 0\nreturn next(iter(d)) == 1",
    "a measure": "for x in S: decreases(3 - x)\nreturn True",
    "a walrus in a round": "t = 0\nfor x in S:\n    [(y := z) for z in S]\n    t += y\nreturn t == 9",
    "a walrus": "[(y := x) for x in S]\nreturn y == 3",
    "a pick is made twice": """
        m = 0
        for x in S:
            if choose((0, 2)) > m: m = choose((0, 2))
            pass
        return m == 0
    """,
    "an iterator": "it = iter([0, 0, 1]); t = 0\nfor x in S: t += x * next(it)\nreturn t == 3",
    "a generator": "g = (y for y in (1, 2)); t = 0\nfor x in S: t += x * sum(g)\nreturn t in (0, 3)",
    "a generator that is skipped": """
        g = (y for y in (1, 2))
        any(x > 1 or not sum(g) for x in S)
        return sum(g) == 0
    """,
    "an exception": "try:\n    for x in S: 1 // (x - 1) + [0][x]\nexcept ZeroDivisionError: return True",
    "an outer clause's list": "return sum(x * c.pop() for c in ([0, 0, 1] for _ in (0,)) for x in S) == 1",
    "a late closure": "return all(f[0]() == 3 for f in [[lambda: x] for x in S])",
    "next": "return next(iter(S)) == 1",
    "pop": "return set(S).pop() == 1",
    "unpacking": "a, *_ = S\nreturn a == 1",
    "zip": "return dict(zip(S, 'abc'))[1] == 'a'",
    "join": "return ''.join('xabc'[x] for x in S) == 'abc'",
    "sum of tuples": "return sum(((x,) for x in S), ())[0] == 1",
    "a tie": "return min(S, key=lambda x: 0) == 1",
    "a tie inside tuples": "return not isinstance(max((1 if x == 1 else True,) for x in S)[0], bool)",
    "a tie of lists": "rows = ([0], [0], [0], [0])\nreturn max(rows[x] for x in S) is rows[1]",
    "only some pairs compare": "return max(((2, 0), (1, None), (1, 2))[x - 1] for x in S) == (2, 0)",
    "keywords": "return names(**{'xabc'[x]: 0 for x in (1, 2, 3)} | dict.fromkeys({'d', 'e'}))[3] == 'd'",
}

GROUPS = {
    "true_count": ("n: Nat", TRUE_OF_ANY_COUNT),
    "false_count": ("n: Nat", FALSE_OF_SOME_COUNT),
    "true_order": ("s: frozenset[Digit]", TRUE_IN_EVERY_ORDER),
    "false_order": ("", FALSE_IN_SOME_ORDER),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    text, keys = HEADER + SHARED + "S = frozenset({1, 2, 3})\n", {}
    for group, (parameters, bodies) in GROUPS.items():
        for at, (name, body) in enumerate(bodies.items()):
            keys[f"{group}_{at}"] = group, name
            lines = textwrap.indent(textwrap.dedent(body).strip(), "    ")
            text += f"@theorem\ndef {group}_{at}({parameters}) -> bool:\n{lines}\n"
    (file := tmp_path_factory.mktemp("loops") / "loops.py").write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patches:
        patches.setattr(hunting, "hunted", lambda *arguments: None)  # Only whether it is proved matters.
        patches.setattr("ruleproof.symbolic.state.limits._MOST_ROUNDS", 5000)  # Some of the loops never end.
        return {keys[row.subject]: row for row in run(file, effort=0.01).results}


@pytest.mark.parametrize("key", [(group, name) for group in GROUPS for name in GROUPS[group][1]], ids=str)
def test_a_loop_is_proved_exactly_if_its_claim_is_true(results, key):
    row = results[key]
    assert (row.verdict == "proved") == key[0].startswith("true"), (row.verdict, row.reason)
