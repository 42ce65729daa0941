"""Parses the arguments of `--set` and `--vary`."""

import json
import math
from contextlib import suppress
from typing import Any

from ..core import Problem
from ..core.editing.dotted_keys import Setting

MAX_VALUES = 10_000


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
