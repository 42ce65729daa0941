"""Looks a name up among the known ones, suggests the nearest for a typo, and gives display names."""

import difflib
import json
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

from .problem import Problem
from .spelling import NameIndex


def suggest(word: str, known: Iterable[str]) -> str:
    """Return the remedy for an unknown word: the nearest known one, or else a list of them."""
    known = list(known)
    folded = {name.casefold(): name for name in reversed(known)}
    if close := difflib.get_close_matches(word.casefold(), folded, n=1):
        return f"The nearest is {quoted(folded[close[0]])}"
    if not known:
        return "There are none to choose from"
    return "Use one of " + ", ".join(map(quoted, known[:12])) + (" and so on" if len(known) > 12 else "")


def require_known(key: str, name: str, known: Collection[str], what: str) -> None:
    """Refuse a name that is not exactly one of the known ones."""
    if name not in known:
        if isinstance(name, str) and len(alike := NameIndex(known).matches(name)) > 1:
            fault = f"{name!r} could be {' or '.join(map(ascii if _look_alike(alike) else repr, alike))}"
            raise Problem(key, fault, "Spell it exactly as the one that you mean")
        raise Problem(key, f"there is no {what} {name!r}", suggest(str(name), known))


def find_known(key: str, name: str, known: Collection[str], what: str) -> str:
    """Return the known name that this one spells. An unknown or ambiguous one raises a Problem."""
    meant = NameIndex(known).resolve(str(name))
    require_known(key, meant, known, what)
    return meant


def _look_alike(names: list[str]) -> bool:
    return len({unicodedata.normalize("NFC", name) for name in names}) < len(names)


def label_of(name: str, rule: object = None) -> str:
    """Return the display name of a rule: its own label if it has one, or else its key in title case."""
    return getattr(rule, "label", "") or (name.replace("_", " ").title() if name.islower() else name)


def quoted(value: Any) -> str:
    """Return a JSON value as a message quotes it, cut to 40 characters."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= 40 else text[:37] + "..."
