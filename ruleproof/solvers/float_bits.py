"""A formula with arithmetic on floats, exactly, in SMT-LIB's theories of floating point and bit-vectors."""

from __future__ import annotations

from collections.abc import Sequence

from ruleproof.logic import Domain, Op, Term, floats
from ruleproof.logic.arithmetic import signed_width
from ruleproof.solvers.encoding import BitVectors, resized

_DOUBLE = "(_ to_fp 11 53)"
_NAMES = {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "div", "sqrt": "sqrt"}
_MODES = {"floor": "RTN", "ceil": "RTP", "trunc": "RTZ", "round": "RNE"}


def needs_float_bits(terms: Sequence[Term]) -> bool:
    """Whether this is the encoding to write the terms in. With an unbounded integer, none is exact."""
    return floats.has_arithmetic(terms) and all(term.domain.is_finite for term in terms)


class FloatBits(BitVectors):
    """No function gives the bits of a float, so each rank is a constant with an equation for its float."""

    def _logic(self, terms: Sequence[Term]) -> str:
        return "QF_BVFP"

    def _is_declared(self, term: Term) -> bool:
        return term.op is Op.FLOAT and term.data.name not in _MODES

    def _float(self, rank: Term) -> str:
        bits = self._at(rank, 64)
        flipped = f"(bvxor {bits} #x7fffffffffffffff)"
        return f"({_DOUBLE} (ite (bvslt {bits} #x0000000000000000) {flipped} {bits}))"

    def _from_integer(self, number: Term, conversion: str = _DOUBLE) -> str:
        return f"({conversion} RNE {self._at(number, signed_width(number.domain) + 1)})"

    def _definition(self, term: Term) -> str:
        return f"(and {self.within(term, term.domain)} (= {self._float(term)} {self._result(term)}))"

    def _result(self, term: Term) -> str:
        if term.data.name == "ratio":
            return self._ratio(*term.args)
        args = [self._float(each) for each in term.args]
        if term.data.name != "fmod":
            return f"(fp.{_NAMES[term.data.name]} RNE {' '.join(args)})"
        # IEEE's remainder is that of the nearest quotient. Adding the divisor to a negative one is exact.
        top, bottom = (f"(fp.abs {each})" for each in args)
        rest = f"(fp.rem {top} {bottom})"
        size = f"(ite (fp.isNegative {rest}) (fp.add RNE {rest} {bottom}) {rest})"
        return f"(ite (fp.isNegative {args[0]}) (fp.neg {size}) {size})"

    def _ratio(self, top: Term, bottom: Term) -> str:
        if bottom.domain.high == 1:
            return self._from_integer(top)
        if floats.EXACT.join(top.domain).join(bottom.domain) == floats.EXACT:
            return f"(fp.div RNE {self._from_integer(top)} {self._from_integer(bottom)})"
        # With so many digits, the first rounding cannot reach a point halfway between two doubles.
        wide = f"(_ to_fp 15 {60 + max(signed_width(top.domain), signed_width(bottom.domain))})"
        quotient = f"(fp.div RNE {self._from_integer(top, wide)} {self._from_integer(bottom, wide)})"
        return f"({_DOUBLE} RNE {quotient})"

    def arithmetic(self, term: Term) -> str:
        if term.op is not Op.FLOAT:
            return super().arithmetic(term)
        (name, scale), number = term.data, self._float(term.args[0])
        scaled, width = number, signed_width(term.domain) + 1
        if scale != 1:  # In so wide a format the product is exact.
            size = scale.bit_length() + 1
            wide = f"(_ to_fp 15 {53 + size})"
            scaled = f"(fp.mul RNE ({wide} RNE {number}) ({wide} RNE (_ bv{scale} {size})))"
        has_no_number = f"(or (fp.isNaN {number}) (fp.isInfinite {number}))"
        whole = f"(ite {has_no_number} (_ bv0 {width}) ((_ fp.to_sbv {width}) {_MODES[name]} {scaled}))"
        return resized(whole, Domain(-(1 << width - 1), (1 << width - 1) - 1), term.domain)
