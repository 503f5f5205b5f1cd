"""The methods of short strings that test their letters or change their case, exactly for all of Unicode."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ONE, ZERO, Value, lowered
from ruleproof.symbolic.stdlib.strings.declaring import Short, string_method
from ruleproof.symbolic.stdlib.strings.unicode import recased, tester
from ruleproof.symbolic.values.letters import Letters, joined

_SIGMA, _FINAL_SIGMA = "\N{GREEK CAPITAL LETTER SIGMA}", "\N{GREEK SMALL LETTER FINAL SIGMA}"


def _tester(ev: Evaluator, text: Letters, name: str) -> Callable[[Term], Term]:
    return tester(ev, getattr(text.cls, name), text.cls)


@string_method("isalnum", "isalpha", "isdecimal", "isdigit", "isnumeric", "isspace")
def _has_just(name: str, ev: Evaluator, text: Short, /) -> Value:
    return lowered(logic.both(text.has(0), text.every(_tester(ev, text, name))))


@string_method("isascii", "isprintable")
def _has_no_other(name: str, ev: Evaluator, text: Short, /) -> Value:
    return lowered(text.every(_tester(ev, text, name)))


@string_method("isupper", "islower")
def _has_one_case(name: str, ev: Evaluator, text: Short, /) -> Value:
    is_it, is_cased = _tester(ev, text, name), _is_cased(ev, text)
    return lowered(
        logic.both(text.some(is_it), text.every(lambda c: logic.either(is_it(c), negate(is_cased(c)))))
    )


def _is_cased(ev: Evaluator, text: Letters) -> Callable[[Term], Term]:
    """One letter counts as a title if it is in upper case or in title case."""
    is_lower, is_title = _tester(ev, text, "islower"), _tester(ev, text, "istitle")
    return lambda code: logic.either(is_lower(code), is_title(code))


def _follows_a_cased_letter(ev: Evaluator, text: Letters) -> list[Term]:
    return [FALSE, *map(_is_cased(ev, text), text.codes)][:-1]


@string_method("istitle")
def _is_title(name: str, ev: Evaluator, text: Short, /) -> Value:
    is_lower, is_title = _tester(ev, text, "islower"), _tester(ev, text, "istitle")
    rows = zip(text.pairs, _follows_a_cased_letter(ev, text), strict=True)
    faults = (logic.both(is_in, logic.ite(inside, is_title(c), is_lower(c))) for (is_in, c), inside in rows)
    return lowered(logic.both(text.some(is_title), negate(logic.any_of(faults))))


def _continues_a_name(letter: str) -> bool:
    return f"a{letter}".isidentifier()


@string_method("isidentifier")
def _is_identifier(name: str, ev: Evaluator, text: Short, /) -> Value:
    starts = text.sliced(None, ONE).some(tester(ev, str.isidentifier))
    return lowered(logic.both(starts, text.sliced(ONE, None).every(tester(ev, _continues_a_name))))


def _is_of_a_word(letter: str) -> bool:
    return (letter + _SIGMA).lower()[-1] == _FINAL_SIGMA


def _continues_a_word(letter: str) -> bool:
    return _is_of_a_word(f"a{letter}")


def _ends_a_word(ev: Evaluator, text: Letters) -> list[Term]:
    """For each place, whether a sigma stands there that has a word before it and none after it."""
    sigmas = [logic.equal(each, integer(ord(_SIGMA))) for each in text.codes]
    if all(each is FALSE for each in sigmas):
        return sigmas
    starts, continues = tester(ev, _is_of_a_word), tester(ev, _continues_a_word)

    def comes_after_a_word(pairs: Iterable[tuple[Term, Term]]) -> list[Term]:
        found = [FALSE]
        for is_in, code in pairs:
            found.append(
                logic.both(is_in, logic.either(starts(code), logic.both(found[-1], continues(code))))
            )
        return found[:-1]

    before, after = comes_after_a_word(text.pairs), comes_after_a_word(text.pairs[::-1])[::-1]
    return [logic.all_of([s, b, negate(a)]) for s, b, a in zip(sigmas, before, after, strict=True)]


@string_method("upper", "lower", "casefold", "swapcase", "capitalize", "title")
def _recase(name: str, ev: Evaluator, text: Short, /) -> Value:
    """Each letter takes the method's own change where it starts a word, and elsewhere its lower case."""
    count = len(text.codes)
    if name == "title":
        is_own = list(map(negate, _follows_a_cased_letter(ev, text)))
    else:
        is_own = [logic.boolean(name != "capitalize" or at == 0) for at in range(count)]
    finals = [FALSE] * count if name in ("upper", "casefold") else _ends_a_word(ev, text)
    rows = []
    for code, own, is_final in zip(text.codes, is_own, finals, strict=True):
        new = recased(ev, getattr(text.cls, name), text.cls, code)
        if own is not TRUE:
            lower = recased(ev, getattr(text.cls, "lower"), text.cls, code)  # noqa: B009
            new = [logic.ite(own, a, b) for a, b in zip(new, lower, strict=True)]
        rows.append([logic.ite(is_final, integer(ord(_FINAL_SIGMA)), new[0]), *new[1:]])
    if all(row[1] is ZERO for row in rows):
        return Letters.made(text.cls, text.size, [row[0] for row in rows]).lowered()
    sizes = (logic.add(ONE, *(logic.less(ZERO, each) for each in row[1:])) for row in rows)
    pieces = (Letters.made(text.cls, size, row) for size, row in zip(sizes, rows, strict=True))
    return joined(ev, text.cls, (each.only_if(text.has(at)) for at, each in enumerate(pieces))).lowered()
