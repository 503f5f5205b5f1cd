"""VDM's finite map, as an immutable and hashable Python mapping."""

from __future__ import annotations

from collections.abc import Container, ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Final, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class _Total:
    def __repr__(self) -> str:
        return "Total"


Total: Final = _Total()
"""`Annotated[Map[K, V], Total]` is a map that has every key of type `K`."""


class Map(Mapping[K, V]):
    """An immutable mapping. Like a set, it has no order that a spec may rely on."""

    __slots__ = ("_hash", "_items")

    def __init__(self, items: Mapping[K, V] | Iterable[tuple[K, V]] = (), /) -> None:
        self._items: dict[K, V] = dict(_plain(items) if isinstance(items, Mapping) else items)
        self._hash: int | None = None

    def __getitem__(self, key: K) -> V:
        return self._items[key]

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def __iter__(self) -> Iterator[K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def keys(self) -> KeysView[K]:
        return self._items.keys()

    def values(self) -> ValuesView[V]:
        return self._items.values()

    def items(self) -> ItemsView[K, V]:
        return self._items.items()

    def __eq__(self, other: object) -> bool:
        return self._items == _plain(other) if isinstance(other, Map | dict) else NotImplemented

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self._items.items()))
        return self._hash

    def __reduce__(self) -> tuple[type[Map[K, V]], tuple[dict[K, V]]]:
        # The cached hash must not travel: strings hash differently in another process.
        return Map, (self._items,)

    def __repr__(self) -> str:
        return f"Map({self._items!r})"

    def __or__(self, other: Mapping[K, V]) -> Map[K, V]:
        """VDM's `++`: where both have a key, `other` wins."""
        if not isinstance(other, Mapping):
            return NotImplemented
        return Map({**self._items, **_plain(other)})

    def munion(self, other: Mapping[K, V]) -> Map[K, V]:
        """Both maps together. Raises `ValueError` where they disagree about a key."""
        for key, value in other.items():
            if key in self._items and self._items[key] != value:
                raise ValueError(f"munion: {key!r} maps to both {self._items[key]!r} and {value!r}")
        return self | other

    @property
    def dom(self) -> frozenset[K]:
        """The set of keys."""
        return frozenset(self._items)

    @property
    def rng(self) -> frozenset[V]:
        """The set of values."""
        return frozenset(self._items.values())

    def restrict(self, keys: Container[K]) -> Map[K, V]:
        """VDM's `<:`: only these keys."""
        return Map({key: value for key, value in self.items() if key in keys})

    def without(self, keys: Container[K]) -> Map[K, V]:
        """VDM's `<-:`: all but these keys."""
        return Map({key: value for key, value in self.items() if key not in keys})

    def restrict_values(self, values: Container[V]) -> Map[K, V]:
        """VDM's `:>`: only the keys that map to these values."""
        return Map({key: value for key, value in self.items() if value in values})

    def without_values(self, values: Container[V]) -> Map[K, V]:
        """VDM's `:->`: all but the keys that map to these values."""
        return Map({key: value for key, value in self.items() if value not in values})

    def inverse(self) -> Map[V, K]:
        """From values to keys. Raises `ValueError` unless the map is one-to-one."""
        inverted = {value: key for key, value in self.items()}
        if len(inverted) != len(self):
            raise ValueError("inverse: two keys map to the same value")
        return Map(inverted)


def _plain(mapping: Mapping[K, V]) -> Mapping[K, V]:
    """The dict inside a `Map`, which copies and compares without rehashing."""
    return mapping._items if isinstance(mapping, Map) else mapping
