"""Keeps what was built for the last few levels, since a level is played again and again."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

_Builder = TypeVar("_Builder", bound=Callable[..., Any])
_clearers: list[Callable[[], None]] = []


def level_cache(size: int) -> Callable[[_Builder], _Builder]:
    """Like `lru_cache`, but `forget_levels` empties it."""

    def decorate(builder: _Builder) -> _Builder:
        cached = lru_cache(size)(builder)
        on_forgetting(cached.cache_clear)
        return cast(_Builder, cached)

    return decorate


def on_forgetting(clear: Callable[[], None]) -> None:
    _clearers.append(clear)


def forget_levels() -> None:
    """Free all that is kept, such as when the file that held the levels is closed."""
    for clear in _clearers:
        clear()
