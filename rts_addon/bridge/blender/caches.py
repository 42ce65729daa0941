"""What is kept from play to play about the open file. It goes with that file, and with the add-on."""

from typing import Any, TypeVar

_Cache = TypeVar("_Cache", bound=dict[Any, Any] | list[Any])
_caches: list[dict[Any, Any] | list[Any]] = []


def file_cache(empty: _Cache) -> _Cache:
    """For a module's global."""
    _caches.append(empty)
    return empty


def clear_file_caches() -> None:
    for cache in _caches:
        cache.clear()
