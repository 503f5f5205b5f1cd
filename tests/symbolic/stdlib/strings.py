"""Compares the models of short strings with CPython: each is evaluated once, and then read at many inputs.

`python -m tests.symbolic.stdlib.strings INPUTS PATTERNS [SEED]` tries so many inputs on each expression, and
so many random regular expressions.
"""

import linecache
import random
import re
import sys
from collections import Counter

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.logic import Domain
from ruleproof.logic.evaluate import evaluate
from ruleproof.symbolic.datamodel.cases import read_back
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.values.letters import Letters

ROOM = {"s": 5, "t": 2, "u": 2, "b": 4, "c": 2}
"""The strings `s`, `t` and `u` and the bytes `b` and `c` have so much room. `i` and `j` are integers."""
ALPHABETS = {
    "parts": ["ab", "a, ", "a \t\x1c\xa0\u2003", "a\n\r\x85\x0b", "+-0a", "ab\0\U0010ffff"],
    "cases": ["aB 1", "ßµÿaZ²ª", "aΣ'. \u0345", "ǅǆİŉﬃΐa\u0345", "_a1·\ud800\x7f\U00010400٣½"],
    "numerals": ["019", "01_ -", "+-1 ", "0xXbo1_", "fFzg09", "٣\uff110_\u2003\x1c\xa0\n²", "\u0660x1\0"],
    "encodings": ["a\x7f\x80\xff", "\u07ff\u0800\ud7ff\ud800\udfff\ue000\uffff\U00010000\U0010ffff"],
}
BYTES = [
    b"ab",
    b"aZ 1\n\r\x1c\xe9",
    b"01_ -",
    b"0129\x0b",
    b"a\x80\xbf\xc0\xc2\xdf",
    b"\xe0\xed\x9f\xa0\x80\xf0\xf4\x8f\x90",
]
NUMBERS = [*range(-7, 9), *range(-2, 4), 10, 99, 100, 255, 256, -128, -129, 1000, -12345, 65535, 1234567]
EXPRESSIONS = {
    "parts": r"""
        s + t + u; s == t; s < t; t <= u; t in s; t in 'ab a'; s[i]; s[i:j]; s[i:]; s[:i]; s[::-1]; s[i:j:2]
        s[i:j:-2]; s[1:-1]; t * (i % 5 - 1); 'ab' * i; 'abc'[i]; 'abcd'[i:j]; list(s); sorted(s); len(set(s))
        s.find(t); s.rfind(t, i); s.index(t, i, j); s.rindex(t); s.count(t); s.count(t, i, j)
        s.find(t, None, j); s.startswith(t, i, j); s.endswith(t, i, j); s.endswith((t, 'a'))
        s.removeprefix(t); s.removesuffix(t); s.partition(t); s.rpartition(t); s.replace(t, u)
        s.replace(t, 'b', i); s.replace('a', 'b', i); s.strip(); s.lstrip(t); s.rstrip(); s.strip(t)
        s.split(); s.split(t); s.split(t, i); s.split(None, i); s.rsplit(t); s.rsplit(' ', i)
        s.rsplit(None, i); s.splitlines(); s.splitlines(True); t.join(s.split()); u.join([s, t])
        ''.join(reversed(s)); s.ljust(i % 8); s.rjust(7, t); s.center(i % 9, '*'); s.zfill(i % 8)
        s.translate(str.maketrans('a,', 'b.', ' ')); s.translate({97: t, 98: i}); ord(t); chr(i); max(s)
        bool(s); {'a': 1, 'ab': 2}.get(s); f'{s:>6}|{t:*^5.1}|{u:03}'; '%s|%-3s|%3.1s%%' % (s, t, u)
        '{1}{x:2}{0!s}'.format(s, t, x=u); b + c; b < c; c in b; i in b; b[i]; b[i:j]; list(b); b.split()
        b.split(c); b.strip(); b.splitlines(); b.find(c); b.replace(c, b'x'); c.join([b, b'-']); b.center(7)
        b.startswith(c); b.zfill(5); b == s; b.partition(c)
    """,
    "cases": """
        s.upper(); s.lower(); t.casefold(); s.swapcase(); s.capitalize(); s.title(); t.isalnum(); t.isalpha()
        t.isdecimal(); t.isdigit(); t.isnumeric(); t.isspace(); t.isascii(); t.isprintable(); t.isupper()
        t.islower(); s.istitle(); t.isidentifier(); t.upper().lower(); b.upper(); b.title(); b.swapcase()
        b.capitalize(); c.isalpha(); c.isupper(); b.istitle(); c.isspace(); c.isdigit(); c.isascii()
    """,
    "numerals": """
        int(s); int(t); int(s, 2); int(s, 8); int(s, 16); int(s, 36); int(c); str(i); repr(i)
        bin(i % 700 - 350); hex(i); oct(i); f'{i:02d}:{j:+}'; f'{i: 6,}'; f'{i:#06x}'; f'{i:*<#5X}'; f'{i:^6}'
        f'{i:x=+6}'; f'{i:<05}'; f'{i:_x}'; f'{i!s:4}|'; format(i, '>3')
        '%d|%5d|%-5i|%+05d|% x' % (i, j, i, j, i); '%s' % i; '%3r' % (i,); int(str(i))
        '{}-{:03}'.format(i, j); str(i) if j > 0 else s; ','.join(map(str, (i, j))); len(str(i))
        str(i) < str(j)
    """,
    "encodings": """
        t.encode(); s.encode('ascii'); t.encode('latin-1'); b.decode(); b.decode('ascii'); str(c, 'latin-1')
        b.hex(); bytes([i, j]); bytes(t, 'utf-8'); int.from_bytes(b, 'big')
        int.from_bytes(c, 'little', signed=True); i.to_bytes(2, 'big'); i.to_bytes(1, 'little', signed=True)
    """,
}
EXPRESSIONS = {name: re.split(r"; |\n +", text.strip()) for name, text in EXPRESSIONS.items()}
USES = """
    seen(P.match(s)); seen(P.fullmatch(s)); seen(P.search(s)); seen(P.search(s, i)); seen(P.match(s, i))
    P.findall(s); P.split(s, i); P.sub('<\\\\g<0>', s, i); [m.span() for m in P.finditer(s)]
"""
USES = re.split(r"; |\n +", USES.strip())
LETTERS = r"a a a b b . [ab] [^a] \d \w \s \W [^\S\n] k [A-Z] \n"
ANCHORS = r"^ $ \Z \A \b \B (?=a) (?!b) (?<=a) (?<!ab) (?=.*b)"
PATTERN_ALPHABETS = ["ab", "ab", "ab\n", "a b1", "aAkK\u212a٣_\xa0"]
SOURCE = """
def seen(match):
    return match and (match.groups(), match[0], match.span(), match.span(GROUPS), match.groupdict())

def run(s, t, u, b, c, i, j):
    try:
        return spelled({})
    except IndexError: return 'IndexError'
    except UnicodeError: return 'UnicodeError'
    except ValueError: return 'ValueError'
    except TypeError: return 'TypeError'
    except OverflowError: return 'OverflowError'

def spelled(value):
    return value[:] if isinstance(value, str) else value
"""


def function_for(expression, pattern=None):
    text = f"import re\nP = {pattern!r}\nGROUPS = {pattern and pattern.groups}\n{SOURCE.format(expression)}"
    file = f"<strings {len(linecache.cache)}>"
    linecache.cache[file] = len(text), None, text.splitlines(True), file
    exec(compile(text, file, "exec"), namespace := {"__name__": "strings"})
    return namespace["run"]


def _variables(name, highest):
    top = 255 if name in "bc" else highest
    codes = tuple(logic.variable(name, Domain(0, top)) for _ in range(ROOM[name]))
    return Letters(bytes if name in "bc" else str, logic.variable(name, Domain(0, ROOM[name])), codes)


INPUTS = {top: [_variables(name, top) for name in ROOM] for top in (255, sys.maxunicode)}
INTEGERS = [logic.variable(name, Domain()) for name in "ij"]


def compare(function, alphabets, count, chance, highest=sys.maxunicode):
    """The count of each outcome. A disagreement fails an assertion."""
    ev, outcomes = Evaluation(Budget(), Limits()), Counter()
    end, events, _ = ev.flow.attempt(lambda: ev.call(function, [*INPUTS[highest], *INTEGERS]))
    for _ in range(count):
        letters = [each for each in map(ord, chance.choice(alphabets)) if each <= highest] or [0]
        data, pins = chance.choice(BYTES), {each: chance.choice(NUMBERS) for each in INTEGERS}
        for text in INPUTS[highest]:
            pins[text.size] = max(chance.randint(0, len(text.codes)), chance.randint(-2, len(text.codes)))
            pins |= {each: chance.choice(data if text.cls is bytes else letters) for each in text.codes}
        if any(evaluate(events.values(), pins)):
            assert all(hasattr(event, "text") for event in events), "the model fails where nothing is raised"
            outcomes["refused"] += 1
            continue
        given = [read_back({}, each, pins) for each in (*INPUTS[highest], *INTEGERS)]
        found, real = read_back(end.store, end.value, pins), function(*given)
        assert repr(found) == repr(real), f"at {given!a} CPython gives {real!a}, and the model {found!a}"
        outcomes["raised" if str(real).endswith("Error") else "returned"] += 1
    return outcomes


def random_pattern(chance):
    def part(depth):
        roll = chance.random()
        if depth == 0 or roll < 0.25:
            return chance.choice(LETTERS.split())
        if roll < 0.33:
            return chance.choice(ANCHORS.split())
        if roll < 0.55:
            return part(depth - 1) + part(depth - 1)
        inner = part(depth - 1) + (f"|{part(depth - 1) * (roll < 0.68)}" if roll < 0.7 else "")
        opening = chance.choice(["(", "(", "(?:", f"(?P<g{chance.randrange(10**6)}>"])
        count = chance.choice(["", "", "*", "+", "?", "{2}", "{1,2}", "{2,}"])
        return f"{opening}{inner}){count}{'?' * (bool(count) and chance.random() < 0.3)}"

    flags = sum(each for each in (re.A, re.I, re.M, re.S) if chance.random() < 0.15)
    return re.compile(part(3) + part(2), flags)


def main(inputs, patterns, seed=0):
    chance, total, disagreements = random.Random(seed), Counter(), 0
    jobs = [(each, None, ALPHABETS[name]) for name, group in EXPRESSIONS.items() for each in group]
    jobs = jobs * bool(int(inputs)) + [
        (chance.choice(USES), random_pattern(chance), PATTERN_ALPHABETS) for _ in range(int(patterns))
    ]
    for expression, pattern, alphabets in jobs:
        for highest in [chance.choice([255] * 5 + [sys.maxunicode])] if pattern else INPUTS:
            try:
                outcomes = compare(
                    function_for(expression, pattern), alphabets, int(inputs) or 30, chance, highest
                )
            except AssertionError as error:
                outcomes, disagreements = Counter(), disagreements + 1
                print(expression, pattern or "", error)
            if not (pattern or outcomes["returned"]):
                print(expression, "never returns", outcomes)
            total += outcomes
    print(", ".join(f"{count:,} {outcome}" for outcome, count in total.items()))
    return bool(disagreements)


if __name__ == "__main__":
    sys.setrecursionlimit(20_000)
    sys.exit(main(*sys.argv[1:]))
