"""The allow-list of what may stand in a user's class.

Python calls a class's special methods without their being named, so the evaluator must know of each one.
A special name that is not listed here could be reached by any operation, and refuses the whole class. A
listed one is `Origin.UNKNOWN` unless it holds a function or just what Python put there, and then refuses
the operations that ask for it. Other names are reached only as attributes, and `operations/attributes.py`
lists the descriptors that it follows.
"""

from __future__ import annotations

import abc
import dataclasses
import enum
import inspect
from collections.abc import Iterator
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any

import icontract

from ruleproof.declarations.contracts import is_invariant_wrapper
from ruleproof.declarations.schemas.model import package_of
from ruleproof.declarations.schemas.of_pydantic import base_model
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types.classes import is_library
from ruleproof.runtime.instrumentation import is_assignment_watcher, is_invariant_watcher
from ruleproof.symbolic.state.values import ABSENT


def _special(words: str) -> frozenset[str]:
    return frozenset(f"__{each}__" for each in words.split())


_OPERATORS = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
_COMPARISONS = _special("eq ne lt le gt ge")
METHODS = frozenset().union(
    _COMPARISONS,
    (f"__{side}{each}__" for each in _OPERATORS.split() for side in ("", "r", "i")),
    _special("init post_init hash bool call repr str format neg pos abs invert delattr get"),
    _special("len iter next reversed contains getitem setitem delitem class_getitem"),
    _special("enter exit aenter aexit aiter"),
    _special("copy deepcopy reduce reduce_ex getstate setstate getnewargs getnewargs_ex"),
    # No operation that calls one of these on a user's object is modelled.
    _special("int index float complex bytes round trunc floor ceil replace fspath sizeof dir missing"),
    _special("await anext set delete subclasshook"),
    {"_missing_"},
)
"""Each operation that can reach one of these asks for it, and then runs it or refuses."""
_OF_THE_CLASS = _special("class_getitem subclasshook") | {"_missing_"}
HOOKS = _special("new getattr getattribute setattr del length_hint")
"""Operations reach these without asking, so they must be Python's own."""
_RECORDS = frozenset().union(
    _special("module qualname doc slots match_args firstlineno static_attributes classdictcell slotnames"),
    _special("annotations annotate annotate_func annotations_cache orig_bases parameters type_params"),
    _special("abstractmethods dataclass_fields dataclass_params dataclass_transform final deprecated"),
    _special("invariants invariants_on_call invariants_on_setattr"),
    _special("protocol_attrs non_callable_proto_members callable_proto_members_only"),
    _special("init_subclass set_name new_member"),
)
"""What Python and icontract note about a class, and the methods that run only while one is being made."""
_METACLASSES = (type, abc.ABCMeta, icontract.DBCMeta, enum.EnumType)
_DATACLASS_OPTIONS = "init repr eq order unsafe_hash frozen match_args kw_only slots weakref_slot"
_FIELD_OPTIONS = "name type default default_factory repr hash init compare metadata kw_only doc _field_type"

_WRITTEN_BY_DATACLASS = (_COMPARISONS - {"__ne__"}) | _special("init repr hash setattr delattr")
_LENT_BY_DATACLASS = {
    "__getstate__": "_dataclass_getstate",
    "__setstate__": "_dataclass_setstate",
    "__replace__": "_replace",
}
_WRITTEN_BY_NAMED_TUPLE = _special("new repr getnewargs replace") | {"_make", "_replace", "_asdict"}
_LENT_BY_ENUM = _special("new repr str format reduce_ex")
_LENT_BY_FLAG = _special("or and xor ror rand rxor invert")
_WRITTEN_BY_ATTRS = _COMPARISONS | _special("init repr hash setattr delattr getstate setstate")
_LENT_BY_ATTRS = {
    "__setattr__": "_frozen_setattrs",
    "__delattr__": "_frozen_delattrs",
    "__getstate__": "slots_getstate",
    "__setstate__": "slots_setstate",
}
_OF_A_MODEL = _special("init eq repr str getattr setattr copy deepcopy getstate setstate")
_NOTED_BY_LIBRARIES = (
    *_special("attrs_attrs attrs_props attrs_own_setattr attrs_post_init attrs_init_subclass"),
    *_special("class_vars private_attributes signature"),
    "__pydantic_",
)
_GUARDS_OF_REPR = ("dataclasses", "reprlib")


class Origin(enum.Enum):
    PYTHON = enum.auto()
    """A library's class has it, or `dataclass`, `NamedTuple` or `Enum` put it there. It has a model."""
    FUNCTION = enum.auto()
    """It can be called with the object, and that call is evaluated or refused like any other."""
    UNKNOWN = enum.auto()


def origin_of(cls: type, name: str) -> Origin:
    """Where the method that an instance gets under this name comes from."""
    home = first_home(cls, name)
    if home is None or is_library(home.__module__):
        return Origin.PYTHON
    member = _bare(vars(home)[name], name)
    if (member is None and name == "__hash__") or _is_generated(home, name, member):
        return Origin.PYTHON
    if type(vars(home)[name]) in (staticmethod, classmethod) and name in METHODS - _OF_THE_CLASS:
        return Origin.UNKNOWN
    inner = inspect.unwrap(member) if callable(member) else None
    return Origin.FUNCTION if any(type(e) is FunctionType for e in (member, inner)) else Origin.UNKNOWN


def first_home(cls: type, name: str) -> type | None:
    """The class that gave `cls` this member. One that only repeats what it inherits is passed over."""
    found, member = None, ABSENT
    for base in (each for each in cls.__mro__ if name in vars(each)):
        if found is not None and _bare(vars(base)[name], name) is not member:
            break
        found, member = base, _bare(vars(base)[name], name)
    return found


def _bare(member: Any, name: str) -> Any:
    """Without the wrappers that only check invariants. Any other wrapper may change what it does."""
    member = member.__func__ if type(member) in (staticmethod, classmethod) else member
    while _module_of(member) and hasattr(member, "__wrapped__"):
        guards_repr = name == "__repr__" and _module_of(member) in _GUARDS_OF_REPR
        is_watcher = is_invariant_watcher(member) or is_assignment_watcher(member)
        if not (guards_repr or is_watcher or is_invariant_wrapper(member)):
            break
        member = member.__wrapped__
    return member


def _module_of(member: object) -> str | None:
    """Unlike `__module__`, a function's globals are not copied by `functools.wraps`."""
    return member.__globals__.get("__name__") if type(member) is FunctionType else None


def _is_generated(home: type, name: str, member: Any) -> bool:
    """Whether this is what `dataclass`, `NamedTuple` or `Enum` gave this very class under this very name."""
    module = _module_of(member)
    if home is base_model():
        return name in _OF_A_MODEL
    if (schema := schema_of(home)) is not None:
        if schema.is_pydantic:
            return name == "__hash__" and package_of(member) == "pydantic"
        return _is_written_by_attrs(home, name, member)
    if issubclass(home, enum.Enum):
        if name in _LENT_BY_ENUM and (module == "enum" or inspect.ismethoddescriptor(member)):
            return module == "enum" or getattr(member, "__objclass__", None) in home.__mro__
        return name in _LENT_BY_FLAG and issubclass(home, enum.Flag) and member is vars(enum.Flag)[name]
    if module is None:
        return False
    is_written = member.__code__.co_filename.startswith("<string>")
    title = getattr(vars(home)[name], "__func__", vars(home)[name]).__qualname__.split(".")[-2:]
    if "__dataclass_fields__" in vars(home):
        if module == "dataclasses" and not is_written:
            return _LENT_BY_DATACLASS.get(name) == str(member.__name__)
        is_its_own = title == [home.__qualname__.rpartition(".")[2], name]
        return is_written and is_its_own and name in _WRITTEN_BY_DATACLASS
    if issubclass(home, tuple) and "_fields" in vars(home) and name in _WRITTEN_BY_NAMED_TUPLE:
        is_its_own = title == [home.__name__, "_replace" if name == "__replace__" else name]
        return is_its_own and (is_written or module == "collections")
    return False


def _is_written_by_attrs(home: Any, name: str, member: Any) -> bool:
    if "__attrs_attrs__" not in vars(home) or package_of(member) != "attr" or name not in _WRITTEN_BY_ATTRS:
        return False
    if member.__code__.co_name != name:
        return _LENT_BY_ATTRS.get(name) == str(member.__code__.co_name)
    if name in _COMPARISONS - {"__eq__", "__ne__"} and any(e.order != e.eq for e in home.__attrs_attrs__):
        return False
    return name == "__ne__" or bool(member.__qualname__ == f"{home.__qualname__}.{name}")


def unlisted_in(cls: type) -> Iterator[str]:
    """What the class has that no operation knows to ask for."""
    for base in (
        each for each in cls.__mro__ if not is_library(each.__module__) and each is not base_model()
    ):
        noted = _NOTED_BY_LIBRARIES if schema_of(cls) else ()
        unlisted = (name for name, member in vars(base).items() if not _is_listed(name, member))
        yield from (name for name in unlisted if not name.startswith(noted))
        if "__dataclass_fields__" in vars(base):
            yield from _other_options(vars(base)["__dataclass_params__"], _DATACLASS_OPTIONS)
            for field in dataclasses.fields(base):
                yield from _other_options(field, _FIELD_OPTIONS)


def has_listed_metaclass(cls: type) -> bool:
    return type(cls) in _METACLASSES or (base_model() is not None and type(cls) is type(base_model()))


def _is_listed(name: str, member: object) -> bool:
    if isinstance(member, MemberDescriptorType | GetSetDescriptorType):
        return member.__name__ == name  # Under another name, two attributes would be one.
    if not (name.startswith("__") and name.endswith("__")):
        return True
    is_label = type(member) in (str, int, bool) and not hasattr(object, name) and name != "__dict__"
    return name in METHODS or name in HOOKS or name in _RECORDS or is_label


def _other_options(options: object, known: str) -> Iterator[str]:
    """A later Python, or a library's subclass of `Field`, may have options that are not modelled."""
    slots = (name for base in type(options).__mro__ for name in vars(base).get("__slots__", ()))
    names = (*slots, *getattr(options, "__dict__", ()))
    return (
        f"the option {each}" for each in names if each not in known.split() and getattr(options, each, None)
    )
