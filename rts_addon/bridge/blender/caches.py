"""The cache for values derived from Blender's data, which are valid for as long as their stamp is equal.

A stamp is any value that is cheap to compute and differs whenever the result would, such as a revision from
`change_tracker.py`. A module's global cache is passed to `file_cache` if it has to go with the file.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Cache(Generic[Key, Value]):
    """Holds one value for each key, with the stamp that it was computed for.

    Beyond `limit` entries, the least recently used is dropped. A cache of a single value has the key None.
    """

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self._entries: dict[Key, tuple[object, Value]] = {}  # least recently used first

    def __contains__(self, key: Key) -> bool:
        return key in self._entries

    def __getitem__(self, key: Key) -> Value:
        """Return the stored value, even if it is stale."""
        return self._entries[key][1]

    def peek(self, key: Key) -> Value | None:
        """Return the stored value, even if it is stale, or None if there is none."""
        return self[key] if key in self._entries else None

    def values(self) -> list[Value]:
        return [value for _, value in self._entries.values()]

    def is_current(self, key: Key, stamp: object) -> bool:
        return key in self._entries and self._entries[key][0] == stamp

    def get(self, key: Key, stamp: object, compute: Callable[[], Value]) -> Value:
        """Return the stored value if its stamp is equal. Otherwise compute the value and store it."""
        return self.put(key, stamp, self[key] if self.is_current(key, stamp) else compute())

    def put(self, key: Key, stamp: object, value: Value) -> Value:
        """Store the value, and return it."""
        self._entries.pop(key, None)
        self._entries[key] = stamp, value
        if self._limit is not None and len(self._entries) > self._limit:
            del self._entries[next(iter(self._entries))]
        return value

    def keep_only(self, keys: Iterable[Key]) -> None:
        for key in self._entries.keys() - keys:
            del self._entries[key]

    def clear(self) -> None:
        self._entries.clear()


_Store = TypeVar("_Store", bound=Cache[Any, Any] | dict[Any, Any])
_file_caches: list[Cache[Any, Any] | dict[Any, Any]] = []


def file_cache(empty: _Store) -> _Store:
    """Have a module's global emptied when the file closes or the add-on is disabled, and return it."""
    _file_caches.append(empty)
    return empty


@contextmanager
def caches_set_aside() -> Iterator[None]:
    """Work with empty file caches, for a state of the scene that no stamp tells from the usual one."""
    stores = [cache._entries if isinstance(cache, Cache) else cache for cache in _file_caches]
    kept = [dict(store) for store in stores]
    clear_file_caches()
    try:
        yield
    finally:
        for store, entries in zip(stores, kept, strict=True):
            store.clear()
            store.update(entries)


def clear_file_caches() -> None:
    for cache in _file_caches:
        cache.clear()
