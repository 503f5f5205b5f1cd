"""Between short bytes and other values: `encode`, `decode`, `hex`, `bytes`, and integers as bytes."""

from __future__ import annotations

from typing import Annotated

from ruleproof import logic
from ruleproof.logic import FALSE, Term, integer, negate
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.indexes import as_index
from ruleproof.symbolic.operations.formatting import digit_code
from ruleproof.symbolic.operations.iteration import collect
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.operations.parameters import Count, Flag, Modest, only
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import ABSENT, ONE, ZERO, Refusal, Value, lowered
from ruleproof.symbolic.stdlib.strings.declaring import Short, can_be_run, string_method
from ruleproof.symbolic.values.letters import LONGEST, Letters, joined, letters_of
from ruleproof.symbolic.values.sequences import in_order

_HIGHEST = {"ascii": 0x7F, "latin-1": 0xFF, "latin1": 0xFF, "iso-8859-1": 0xFF, "utf-8": None, "utf8": None}
"""For each encoding that has one byte a letter, the highest code point."""
_UTF_8 = ((0, 0x7F, 0), (0x80, 0x7FF, 0xC0), (0x800, 0xFFFF, 0xE0), (0x10000, 0x10FFFF, 0xF0))
"""For letters of one to four bytes: their range, and what is added to their first byte."""
_SURROGATES = 0xD800, 0xDFFF
_FOLLOWER, _SIX_BITS = 0x80, 64


def _highest(encoding: Value, errors: Value) -> int | None:
    name = encoding.lower().replace("_", "-") if type(encoding) is str else None
    if name not in _HIGHEST or type(errors) is not str or errors != "strict":
        raise Refusal("text that depends on the inputs is modelled in strict ASCII, Latin-1 and UTF-8")
    return _HIGHEST[name]


def _as_is(ev: Evaluator, text: Letters, highest: int, cls: type, error: type[Exception]) -> Value:
    ev.flow.fail_if(text.some(lambda code: logic.less(integer(highest), code)), error)
    return Letters.made(cls, text.size, [logic.minimum(c, integer(highest)) for c in text.codes]).lowered()


def _in_utf_8(code: Term) -> Letters:
    def sixth(place: int) -> Term:
        return logic.floor_divide(code, integer(_SIX_BITS**place))

    rows = [
        [
            logic.add(integer(mark), sixth(more)),
            *(
                logic.add(integer(_FOLLOWER), logic.modulo(sixth(n), integer(_SIX_BITS)))
                for n in range(more)[::-1]
            ),
        ]
        for more, (_, _, mark) in enumerate(_UTF_8)
    ]
    followers = logic.add(*(logic.at_most(integer(low), code) for low, _, _ in _UTF_8[1:]))
    codes = [logic.select(followers, [row[at] if row[at:] else None for row in rows]) for at in range(4)]
    return Letters.made(bytes, logic.add(followers, ONE), [logic.clamp(each, 0, 255) for each in codes])


@string_method("encode")
def _encode(
    name: str, ev: Evaluator, text: Short, /, encoding: Value = "utf-8", errors: Value = "strict"
) -> Value:
    if (highest := _highest(encoding, errors)) is not None:
        return _as_is(ev, text, highest, bytes, UnicodeEncodeError)
    ev.flow.fail_if(text.some(lambda code: logic.within(code, *_SURROGATES)), UnicodeEncodeError)
    return joined(ev, bytes, (_in_utf_8(code).only_if(is_in) for is_in, code in text.pairs)).lowered()


@string_method("decode")
def _decode(
    name: str, ev: Evaluator, data: Short, /, encoding: Value = "utf-8", errors: Value = "strict"
) -> Value:
    if (highest := _highest(encoding, errors)) is not None:
        return _as_is(ev, data, highest, str, UnicodeDecodeError)
    follows = [logic.within(each, _FOLLOWER, _FOLLOWER + _SIX_BITS - 1) for each in data.codes]
    is_read, letters = [FALSE] * len(data.codes), []
    for at, first in enumerate(data.codes):
        letter, starts = ZERO, FALSE
        for more, (low, high, mark) in enumerate(_UTF_8[: len(data.codes) - at]):
            code = logic.subtract(first, integer(mark))
            for each in data.codes[at + 1 : at + 1 + more]:
                code = logic.add(logic.scale(_SIX_BITS, code), each, integer(-_FOLLOWER))
            is_whole = logic.all_of([data.has(at + more), *follows[at + 1 : at + 1 + more]])
            fits = logic.all_of(
                [is_whole, logic.within(code, low, high), negate(logic.within(code, *_SURROGATES))]
            )
            letter, starts = logic.ite(fits, logic.clamp(code, low, high), letter), logic.either(starts, fits)
            is_read[at : at + 1 + more] = [logic.either(each, fits) for each in is_read[at : at + 1 + more]]
        letters.append(Letters.fixed(str, [letter]).only_if(starts))
    left = (logic.both(data.has(at), negate(each)) for at, each in enumerate(is_read))
    ev.flow.fail_if(logic.any_of(left), UnicodeDecodeError)
    return joined(ev, str, letters).lowered()


@string_method("hex")
def _hex(name: str, ev: Evaluator, data: Short, /) -> Value:
    halves = (split(code, integer(16)) for code in data.codes for split in (logic.floor_divide, logic.modulo))
    return Letters.made(str, logic.scale(2, data.size), list(map(digit_code, halves))).lowered()


@models(bytes)
def _bytes(ev: Evaluator, source: Modest = b"", /, encoding: Value = ABSENT) -> Value:
    given = [source] if encoding is ABSENT else [source, encoding]
    if can_be_run(ev, *given):
        return run_concretely(ev, bytes, given)
    if encoding is not ABSENT:
        return _encode("encode", ev, letters_of(ev, source, str), encoding)
    if classes_of([source]) == {bytes}:
        return source
    if not classes_of([source]) <= {list, tuple}:
        raise Refusal("bytes are made from a list or a tuple of integers, or by `encode`")
    items = in_order(ev, collect(ev, source)).compact()
    if not classes_of(items.items) <= {int, bool}:
        raise Refusal("bytes are made from integers")
    data = Letters.made(bytes, items.size, [as_index(ev, each) for each in items.items])
    ev.flow.fail_if(data.some(lambda code: negate(logic.within(code, 0, 255))), ValueError)
    return Letters.made(bytes, data.size, [logic.clamp(each, 0, 255) for each in data.codes]).lowered()


def _is_big(ev: Evaluator, order: Value) -> bool:
    if type(order) is not str or order not in ("big", "little"):
        raise Refusal('the order of bytes must be known to be "big" or "little"')
    return order == "big"


@models(int.from_bytes)
def _from_bytes(
    ev: Evaluator, data: Annotated[Value, only(bytes)], /, byteorder: Value = "big", *, signed: Flag = False
) -> Value:
    row = letters_of(ev, data) if _is_big(ev, byteorder) else letters_of(ev, data).reversed()
    is_negative = logic.both(
        ev.truth(signed), row.sliced(None, ONE).some(lambda c: logic.less(integer(127), c))
    )
    total = logic.scale(-1, is_negative)
    for is_in, code in row.pairs:
        total = logic.ite(is_in, logic.add(logic.scale(256, total), code), total)
    return lowered(total)


@method("to_bytes", int, bool)
def _to_bytes(
    ev: Evaluator, number: Value, /, length: Count = 1, byteorder: Value = "big", *, signed: Flag = False
) -> Value:
    whole, is_big = as_index(ev, number), _is_big(ev, byteorder)

    def of_length(count: int) -> Value:
        if not 0 < count <= LONGEST:  # Pythons differ on what fits in no bytes.
            return run_concretely(ev, int.to_bytes, [number, count, byteorder], {"signed": signed})
        half = 256**count // 2
        fits = logic.ite(
            ev.truth(signed), logic.within(whole, -half, half - 1), logic.within(whole, 0, 2 * half - 1)
        )
        ev.flow.fail_if(negate(fits), OverflowError)
        codes = [
            logic.modulo(logic.floor_divide(whole, integer(256**at)), integer(256)) for at in range(count)
        ]
        return Letters.fixed(bytes, codes[::-1] if is_big else codes).lowered()

    return for_each_value(ev, length, of_length)
