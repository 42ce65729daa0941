"""Parses `--set` and `--vary`, and assigns a value by a dotted key such as `units.team:red.health`."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..core import Problem
from ..core.base.known_names import require_known, suggest
from ..core.base.spelling import NameIndex

MAX_VALUES = 10_000

Setting = tuple[str, Any]  # a dotted key, and its value
Slot = tuple[Any, Any]  # a JSON object or list, and a key or index in it


def parse_setting(text: str) -> Setting:
    key, value = _split(text)
    return key, _value(value)


def parse_variation(text: str) -> tuple[str, list[Any]]:
    """`KEY=a,b,c` or `KEY=first:last:step`."""
    key, values = _split(text)
    with suppress(ValueError, RecursionError):
        if listed := json.loads(f"[{values}]"):
            return key, listed
    limits = [_value(part) for part in values.split(":")]
    if len(limits) != 3 or not all(type(limit) in (int, float) for limit in limits):
        return key, [_value(part) for part in values.split(",")]
    first, last, step = limits
    if not (step > 0 and 0 <= (last - first) / step < MAX_VALUES):
        raise Problem(
            key, f"{values} is no range of at most {MAX_VALUES} values", "Write it as first:last:step"
        )
    return key, [round(first + n * step, 10) for n in range(math.floor((last - first) / step + 1e-9) + 1)]


def _split(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise Problem(text, "is not of the form KEY=VALUE", "For instance movement.formation_spacing=2")
    return key.strip().replace("[", ".").replace("]", ""), value


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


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
