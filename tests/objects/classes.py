"""The classes and functions that `test_against_cpython.py` uses in its expressions."""

import copy  # noqa: F401
import math  # noqa: F401
import operator  # noqa: F401
from typing import Literal

import attr
import attrs
from attrs import validators as V
from icontract import ensure, require  # noqa: F401
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator


class P(int):
    def __new__(cls, v: int):
        return super().__new__(cls, v)


class R(int):
    def __repr__(self):
        return "r"


class S(str):
    pass


class T(tuple):
    pass


class Other:
    def __radd__(self, other):
        return type(other).__name__

    def __eq__(self, other):
        return type(other) is P

    def __contains__(self, other):
        return type(other) is P

    def __getitem__(self, other):
        return type(other) is P


def aug(x, y):
    x += y
    return x


def match(x):
    match x:
        case P():
            return 1
        case int():
            return 2
        case [_, _]:
            return 3
        case "ab":
            return 4
    return 0


def tried(f):
    try:
        return f()
    except ValidationError:
        return "validation"
    except ValueError:
        return "value"
    except TypeError:
        return "type"
    except AttributeError:
        return "attribute"


def put(o, v):
    o.x = v
    return o.x


def put2(o, v):
    tried(lambda: put(o, v))
    return o.x


def neg(v):
    return -v


@attrs.define
class A:
    x: int = attrs.field(converter=neg, validator=V.le(0))
    y: int = attrs.field(default=attrs.Factory(lambda self: self.x + 1, takes_self=True))
    z: int = attrs.field(default=0, eq=False, kw_only=True)


@attr.s(auto_attribs=True)
class B:
    x: object = attr.ib(validator=V.optional(V.instance_of(int)), converter=lambda v: v)


@attrs.define(on_setattr=attrs.setters.frozen)
class C:
    x: int = attrs.field(validator=V.in_(range(3)))


@attrs.define(eq=False)
class D:
    x: int


@attrs.define
class E(A):
    w: int = 0


@attrs.frozen(order=True)
class F:
    x: int = attrs.field(order=False)
    y: int = 0


@attrs.define
class G:
    x: int = attrs.field(validator=V.not_(V.ge(0)))


class M(BaseModel):
    x: int = Field(ge=0)
    items: list[int] = []
    f: float = 0.0


class M2(M):
    pass


class N(BaseModel):
    model_config = ConfigDict(validate_assignment=True, extra="forbid")
    x: int
    y: int = 0

    @field_validator("x")
    @classmethod
    def a(cls, v):
        return v + 1

    @field_validator("x", mode="before")
    @classmethod
    def b(cls, v):
        return v * 2

    @field_validator("y")
    @classmethod
    def c(cls, v):
        if v > 2:
            raise TypeError
        return v


class K(BaseModel):
    model_config = ConfigDict(validate_assignment=True)
    x: int

    @model_validator(mode="after")
    def a(self):
        if self.x > 3:
            raise ValueError
        return self


class W(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)
    s: str


class H(BaseModel):
    m: M
    k: K | None = None
    t: tuple[int, ...] = ()
    d: dict[str, int] = {}


class Q(BaseModel):
    x: int = Field(alias="y", default=7)
    u: int = Field(default=-1, ge=0, validate_default=True)


class Z(BaseModel):
    x: Literal[1, 2]

    def model_post_init(self, context):
        self.x = 1


def same(n):
    m = M(x=n)
    h = H(m=m)
    m.x = 9
    return h.m.x


def shared(n):
    items = [n]
    m = M(x=0, items=items)
    items.append(1)
    c = m.model_copy()
    c.items.append(2)
    return len(m.items)


def default(n):
    M(x=n).items.append(1)
    return len(M(x=n).items)


def again(n):
    k = K(x=n)
    object.__setattr__(k, "x", 9)
    return H(m=M(x=0), k=k).k.x
