"""Finds the places in a scenario's JSON that a dotted key names, such as `units.team:red.health`."""

from collections.abc import Iterator
from typing import Any

from ..base.known_names import require_known, suggest
from ..base.problem import Problem
from ..base.spelling import NameIndex

Setting = tuple[str, Any]  # a dotted key, and its value
Slot = tuple[Any, Any]  # a JSON object or list, and a key or index in it


def trails_to(data: dict[str, Any], key: str) -> list[tuple[Slot, ...]]:
    """For each place in a scenario's JSON that the key names, the slots that lead from the top down to it."""
    return list(_trails(data, key, key))


def _trails(holder: Any, path: str, key: str) -> Iterator[tuple[Slot, ...]]:
    places = _places(holder)
    name, rest = _first_name(path, places, key)
    if name not in places:
        # A new last key is left for the decoder to judge. Only the stock can gain a table on the way.
        is_open = not rest or key.startswith("stock.") or (name == "cost" and "." not in rest)
        if not isinstance(holder, dict) or not is_open or name == "*":
            raise Problem(key, f"there is no {name!r}", suggest(name, places))
    for place in places.get(name, [name]):
        if not rest:
            yield ((holder, place),)
        else:
            inner = holder.setdefault(place, {}) if isinstance(holder, dict) else holder[place]
            yield from (((holder, place), *trail) for trail in _trails(inner, rest, key))


def _first_name(path: str, known: dict[str, list[Any]], key: str) -> tuple[str, str]:
    """Split off a path's first name. Names may hold dots, so the longest known one is taken."""
    parts, index = path.split("."), NameIndex(known)
    splits = [(".".join(parts[:count]), ".".join(parts[count:])) for count in range(len(parts), 0, -1)]
    for typed, rest in sorted(splits, key=lambda split: split[0] not in known):
        if index.matches(typed):
            require_known(key, name := index.resolve(typed), known, "name")
            return name, rest
    return splits[-1]


def _places(holder: Any) -> dict[str, list[Any]]:
    """The keys or indices of a JSON value, by each name that selects them. An id hides any other name."""
    if isinstance(holder, dict):
        return {name: [name] for name in holder} | ({"*": list(holder)} if holder else {})
    by_id: dict[str, list[Any]] = {}
    others: dict[str, list[Any]] = {}
    for index, item in enumerate(holder if isinstance(holder, list) else ()):
        record = item if isinstance(item, dict) else {}
        if isinstance(record.get("id"), str):
            by_id.setdefault(record["id"], []).append(index)
        groups = (f"{key}:{record[key]}" for key in ("team", "type", "job") if key in record)
        for name in (*groups, "*", str(index)):
            others.setdefault(name, []).append(index)
    return by_id | {name: indices for name, indices in others.items() if name not in by_id}
