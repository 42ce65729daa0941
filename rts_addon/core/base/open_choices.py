"""Choices in a scenario to which the calling program can add names, such as the kinds of effect.

The names are in a context variable, since they have to reach every record that `decode` builds, those of
presets too. Each thread has its own.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

_FURTHER: ContextVar[Mapping[str, Mapping[str, Any]]] = ContextVar("further choices")


@dataclass(frozen=True)
class OpenChoice:
    """Marks, in an `Annotated` type, a choice to which `further_choices` adds the names in this table."""

    table: str


@contextmanager
def further_choices(tables: Mapping[str, Mapping[str, Any]]) -> Iterator[None]:
    """Within this context, each `OpenChoice` also accepts the keys of its table."""
    token = _FURTHER.set(tables)
    try:
        yield
    finally:
        _FURTHER.reset(token)


def further_in(table: str) -> Mapping[str, Any]:
    """Return one table of the present `further_choices`."""
    return _FURTHER.get({}).get(table, {})
