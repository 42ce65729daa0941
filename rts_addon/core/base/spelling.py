"""Compares names as people type them: without regard to case, spaces or Unicode form.

Two spellings are one name if their keys are equal. The key is Unicode's compatibility caseless form (NFKC and
case folding) with the spaces taken out. It serves only to compare: a name is always shown as it was typed.
"""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))  # these come along with pasted text


def tidy(name: str) -> str:
    """Return the name with composed accents, single spaces between its words, and none around it."""
    return " ".join(unicodedata.normalize("NFC", name.translate(_INVISIBLE)).split())


def name_key(name: str) -> str:
    """Return the comparison key of a team, a resource or a fact."""
    if not name.isascii():
        folded = unicodedata.normalize("NFKD", name.translate(_INVISIBLE)).casefold()
        name = unicodedata.normalize("NFKC", folded)
    return "".join(name.casefold().split())


def reference_key(name: str) -> str:
    """Return the comparison key of a reference. It ignores underscores, so "Chop Wood" finds chop_wood."""
    return name_key(name).replace("_", "")


@dataclass(frozen=True)
class NameIndex:
    """Finds which of some defined names a typed one refers to.

    Definitions may differ in spelling alone, as the objects "Rock" and "rock" do, so an exact match always
    wins. The index of keys is built at the first inexact name. Copies of a world share it, as it is frozen.
    """

    names: Collection[str]

    def matches(self, typed: str) -> list[str]:
        return [typed] if typed in self.names else self._by_key.get(reference_key(typed), [])

    def resolve(self, typed: str) -> str:
        """Return the name that is meant. An unknown or ambiguous one comes back as it is."""
        found = self.matches(typed)
        return found[0] if len(found) == 1 else typed

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        by_key: dict[str, list[str]] = {}
        for name in self.names:
            by_key.setdefault(reference_key(name), []).append(name)
        return by_key


class NameDict(dict[str, T]):
    """A small table by team or resource, in which any spelling of a name finds its entry."""

    def spelling_of(self, name: Any) -> Any:
        """Return the table's own spelling of this name, or the name itself if it has no entry."""
        if super().__contains__(name) or not isinstance(name, str):
            return name
        key = name_key(name)
        return next((own for own in self if name_key(own) == key), name)

    def __getitem__(self, name: str) -> T:
        return super().__getitem__(self.spelling_of(name))

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self.spelling_of(name))

    def get(self, name: str, default: Any = None, /) -> Any:
        return super().get(self.spelling_of(name), default)
