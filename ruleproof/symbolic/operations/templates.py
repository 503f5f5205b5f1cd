"""Known templates with values put in, by `%` or by `str.format`."""

from __future__ import annotations

import itertools
import re
import string
from collections.abc import Mapping, Sequence

from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.formatting import formatted, joined_text
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Refusal, Value
from ruleproof.symbolic.values.sequences import Seq

_FIELD = r"%(?:%|([-+ 0]*)([1-9][0-9]{0,2})?(\.[0-9]{1,3})?([srdixXo]))"
_NOT_MODELLED = "this template is not modelled for these values; use an f-string"


def interpolated(ev: Evaluator, template: str, given: Value) -> Value:
    """`template % given`, for a tuple that fits the template or for one number or string."""
    if classes_of([given]) <= {int, bool, str}:
        values = [given]
    elif isinstance(row := form_of(ev, given), Seq) and row.cls is tuple and row.is_fixed and row.ordered:
        values = list(row.items)
    else:
        raise Refusal(_NOT_MODELLED)
    fields = list(re.finditer(_FIELD, template))
    if "%" in re.sub(_FIELD, "", template):
        raise Refusal(_NOT_MODELLED)
    if sum(each[0] != "%%" for each in fields) != len(values):
        if not classes_of(values) <= {int, bool, str}:  # Showing one might raise something else first.
            raise Refusal(_NOT_MODELLED)
        ev.flow.fail(TypeError)
    parts, done = list[Value](), 0
    for field in fields:
        parts += [
            template[done : field.start()],
            "%" if field[0] == "%%" else _field(ev, field, values.pop(0)),
        ]
        done = field.end()
    return joined_text(ev, [*parts, template[done:]])


def _field(ev: Evaluator, field: re.Match[str], value: Value) -> Value:
    flags, width, precision, style = field.groups("")
    if style in "sr":
        align = "<" if "-" in flags else ">" * bool(width)
        return formatted(ev, value, style, align + width + precision)
    if precision or not classes_of([value]) <= {int, bool}:
        raise Refusal(_NOT_MODELLED)
    sign = "+" if "+" in flags else " " * (" " in flags)
    start = f"<{sign}" if "-" in flags else sign + "0" * ("0" in flags)
    return formatted(ev, value, "", start + width + style.replace("i", "d"))


def filled_in(ev: Evaluator, template: str, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """`template.format(*args, **kwargs)`, where each field names one of the arguments."""
    try:
        fields = list(string.Formatter().parse(template))
    except ValueError:
        raise Refusal(_NOT_MODELLED) from None
    names = [name for _, name, _, _ in fields if name is not None]
    if "" in names and any(map(str.isdecimal, names)):
        raise Refusal(_NOT_MODELLED)
    parts, numbers = list[Value](), itertools.count()
    for literal, name, layout, conversion in fields:
        parts.append(literal)
        if name is None:
            continue
        if not re.fullmatch(r"[0-9]{0,4}|[A-Za-z_]\w*", name) or "{" in (layout or ""):
            raise Refusal(_NOT_MODELLED)
        if conversion not in (None, "r", "s", "a"):
            raise Refusal(_NOT_MODELLED)
        if name and not name.isdecimal():
            value = kwargs[name] if name in kwargs else ev.flow.fail(KeyError)
        else:
            at = int(name) if name else next(numbers)
            value = args[at] if at < len(args) else ev.flow.fail(IndexError)
        parts.append(formatted(ev, value, conversion or "", layout))
    return joined_text(ev, parts)
