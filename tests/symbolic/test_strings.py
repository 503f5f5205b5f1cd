"""Claims about strings, from source to verdict. Each false one comes with an input that breaks it."""

import re

import pytest

FALSE = r"""
s = '²': s.isdigit() -> int(s) >= 0
s = '٣': len(s) == 1 and s.isdecimal() -> '0' <= s <= '9'
s = '٣': re.fullmatch(r'\d', s) -> s in '0123456789'
s = 'a\n': re.match(r'^[a-z]+$', s) -> s.isalpha()
s = 'ab\n': re.match(r'^ab$', s) -> len(s) == 2
s = 'x\nab': re.search(r'^ab\Z', s, re.M) -> len(s) == 2
s = 'abc': re.match(r'ab|c\Z', s) -> len(s) <= 2
s = 'xab': re.search(r'ab\Z', s) -> len(s) == 2
s = '\u212a': re.fullmatch('k', s, re.I) -> s in 'kK'
s = 'b': re.fullmatch('(a)?b', s) -> re.fullmatch('(a)?b', s)[1] is not None
s = 'b': re.fullmatch('(a)|b', s) -> re.fullmatch('(a)|b', s).start(1) == 0
s = 'ab': re.fullmatch('(?:(a)|b)+', s) -> re.fullmatch('(?:(a)|b)+', s)[1] is None
s = 'aa': re.match('(a+?)', s) -> re.match('(a+?)', s).end() == len(s) or s[1] != 'a'
s = 'ba': all(c in 'ab' for c in s) and len(s) == 2 -> re.fullmatch('(?:ab)+', s) or s[0] == s[1]
s = 'ab': s == 'ab' -> re.fullmatch('a(?!b).', s)
s = 'ab': s == 'ab' -> re.fullmatch(r'a\bb', s)
s = '': re.fullmatch(r'(\d*)', s) -> int(re.fullmatch(r'(\d*)', s)[1]) >= 0
s = '1 ': re.fullmatch(r'[\d ]+', s) -> int(s) >= 0 and s.isdecimal()
s = '\n': len(s) == 1 -> re.match('.', s)
s = '1_0': len(s) == 3 and not s.isdecimal() and s[0] == '1' and s[2] == '0' -> not is_int(s)
s = ' 1': len(s) > 0 and s[0] == ' ' -> not is_int(s)
s = '\x1c1': len(s) == 2 and s[0].isspace() and s[1] == '1' -> is_int(s)
s = '-': s.startswith('-') and all(c.isdecimal() for c in s[1:]) -> is_int(s)
s = '99': s.isdecimal() and len(s) <= 2 -> int(s) < 99
s = '01': s.isdecimal() -> str(int(s)) == s
s = '0x1': len(s) == 3 and s[1] == 'x' -> not is_hex(s)
s = 'ß': len(s) == 1 -> len(s.upper()) == 1
s = 'aΣ': len(s) == 2 and s[0] == 'a' and s[1] == 'Σ' -> s.lower()[1] == 'Σ'.lower()
s = '\u0100': len(s) <= 1 and (s == '' or s > '\u00ff\U0010ffff') -> s == ''
s = 'a\u2028b': len(s) == 3 and s[1] > '\xff' and s[::2] == 'ab' -> len(s.splitlines()) == 1
s = '\ud800': len(s) == 1 -> s.encode().decode() == s
s = 'aaa': len(s) == 3 -> s.split('aa') == s.rsplit('aa')
s = 'a': len(s) == 1 -> s.center(4) == f'{s:^4}' and (s + s).center(5) == f'{s + s:^5}'
s = '-1': len(s) == 2 -> s.zfill(3) == '0' + s
s = 'a' * 30: len(s) == 30 -> len(s + s + s) < 90
s = 'a' * 300: len(s) > 0 -> len(s.zfill(3)) < 300
n = -1: True -> str(n).isdigit()
n = 10**25: True -> len(str(n)) <= 21
n = 10**12: n >= 0 -> len(f'{n:,}') <= 15
n = -5: -9 <= n <= 9999 -> len(f'{n:01d}') == len(str(abs(n)))
n = 100: n >= 0 -> len(f'{n:02d}') == 2
n = 2**200: n >= 0 -> len(hex(n)) < 50
n = 0: n >= 0 -> str(n)[0] != '0'
n = 10: 9 <= n < 2000 -> str(n) >= '9'
n = 1114112: n >= 0 -> len(chr(n)) == 1
n = 256: 0 <= n < 2000 -> len(n.to_bytes(1, 'big')) == 1
n = 300: n >= 0 -> len('ab' * n) < 600
b = b'\xc0\x80': len(b) == 2 and b[0] >= 0xc0 and b[0] < 0xe0 and b[1] == 0x80 -> len(b.decode()) == 1
b = b'\x1c': len(b) == 1 -> b.isspace() == b.decode('latin-1').isspace()
b = b'a': len(b) == 1 -> b[0] == b[:1]
b = bytes(20): True -> len(b) < 20
"""
TRUE = r"""
n: True -> int(str(n)) == n
n: n >= 0 -> str(n).isdigit() and len(str(n)) >= 1
n: 0 <= n < 10**5 -> len(f'{n:05d}') == 5
n: 0 <= n < 2**12 -> int('%x' % n, 16) == n
s: re.match(r'(\d+)-(?P<high>\d+)', s) -> int(re.match(r'(\d+)-(?P<high>\d+)', s)['high']) >= 0
s: s.isdecimal() and len(s) <= 15 -> int(s) < 10**15
s: s.isdecimal() -> re.fullmatch(r'\d+', s)
s: re.match(r'^[FB]{7}\Z', s) -> int(s.replace('F', '0').replace('B', '1'), 2) < 128
s: s.isdigit() and len(s) == 2 -> s.zfill(4).startswith('00')
b: len(b) == 2 -> int.from_bytes(b, 'big').to_bytes(2, 'big') == b
"""
PRELUDE = """
import re
from icontract import require
from ruleproof import theorem

def is_int(text, base=10):
    try:
        int(text, base) if base != 10 else int(text)
    except ValueError:
        return False
    return True

def is_hex(text):
    return is_int(text, 16)
"""
TYPES = {"s": "str", "n": "int", "b": "bytes"}


def claims(text):
    """For each line: the parameter, the input that breaks it, the precondition and the conclusion."""
    return re.findall(r"(?m)^(\w)(?: = (.*?))?: (.*) -> (.*)$", text)


def source(rows):
    theorems = (
        f"@require(lambda {name}: {given})\n@theorem\n"
        f"def t{at}({name}: {TYPES[name]}) -> bool:\n    return bool({wanted})\n"
        for at, (name, _, given, wanted) in enumerate(rows)
    )
    return "\n".join([PRELUDE, *theorems])


@pytest.mark.parametrize("row", claims(FALSE), ids=lambda row: row[3])
def test_a_false_claim_fails_in_cpython(row):
    name, value, given, wanted = row
    exec(PRELUDE, names := {name: eval(value)})
    assert eval(given, names)
    try:
        holds = eval(wanted, names)
    except (ValueError, OverflowError):
        holds = False
    assert not holds


def test_no_false_claim_is_proved(decided, without_hunting):
    verdicts = decided(source(claims(FALSE))).verdicts
    assert len(verdicts) == len(FALSE.strip().splitlines())
    assert {name: each for name, each in verdicts.items() if each not in ("refuted", "bounded")} == {}


def test_true_claims_are_proved(decided):
    assert set(decided(source(claims(TRUE))).verdicts.values()) == {"proved"}
