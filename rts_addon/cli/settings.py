"""Changes to a scenario from the command line, such as `units.team:red.health=80`."""

import copy
import json
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core import Problem, parse_scenario
from ..core.inlining import TABLES
from ..core.rules import Rules
from ..core.scenario import Scenario
from ..core.schema import encode, suggest

MOST_VALUES = 10_000

Setting = tuple[str, Any]


def vary(scenario: Scenario, settings: Iterable[Setting], presets: Path | None = None) -> Scenario:
    if not (settings := list(settings)):
        return scenario
    data = encode(scenario)
    for key, value in settings:
        table, _, rest = key.partition(".")
        for name, preset in getattr(Rules(), table).items() if table in TABLES else ():
            if rest.startswith(f"{name}."):  # a preset is changed by way of a copy in the scenario
                data[table].setdefault(name, encode(preset))
        _assign(data, key, key, value)
    return parse_scenario(data, presets=presets)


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
    if not (step > 0 and 0 <= (last - first) / step < MOST_VALUES):
        raise Problem(
            key, f"{values} is no range of at most {MOST_VALUES} values", "Write it as first:last:step"
        )
    return key, [round(first + n * step, 10) for n in range(math.floor((last - first) / step + 1e-9) + 1)]


def _split(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise Problem(text, "is not of the form KEY=VALUE", "For instance movement.formation_spacing=2")
    return key.replace("[", ".").replace("]", ""), value


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _assign(holder: Any, path: str, key: str, value: Any) -> None:
    """Names may hold dots, so the longest that fits is taken. A new key is left for the decoder to judge."""
    names = [name for name in _names(holder) if path == name or path.startswith(f"{name}.")]
    if not names and (not isinstance(holder, dict) or ("." in path and not key.startswith("stock."))):
        raise Problem(
            key, f"there is no {path.partition('.')[0]!r}", suggest(path.partition(".")[0], _names(holder))
        )
    name = max(names, key=len, default=path.partition(".")[0])
    for place in _places(holder, name):
        if name == path:
            holder[place] = copy.deepcopy(value)
        else:
            inner = holder.setdefault(place, {}) if isinstance(holder, dict) else holder[place]
            _assign(inner, path[len(name) + 1 :], key, value)


def _names(holder: Any) -> list[str]:
    if isinstance(holder, list):
        labels = (label for index, item in enumerate(holder) for label in _labels(index, item))
        return list(dict.fromkeys(labels))
    return [*holder, "*"] if isinstance(holder, dict) and holder else []


def _places(holder: Any, name: str) -> list[Any]:
    if isinstance(holder, dict):
        return list(holder) if name == "*" else [name]
    by_id = [index for index, item in enumerate(holder) if isinstance(item, dict) and item.get("id") == name]
    return by_id or [index for index, item in enumerate(holder) if name in _labels(index, item)]


def _labels(index: int, item: Any) -> Iterator[str]:
    if isinstance(item, dict):
        yield from filter(None, [item.get("id")])
        yield from (f"{key}:{item[key]}" for key in ("team", "type", "job") if key in item)
    yield from ("*", str(index))
