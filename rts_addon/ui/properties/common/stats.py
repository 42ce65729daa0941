"""Makes the Blender property of each unit stat from its declaration in `core/scenario/rules/stats.py`."""

import math
from typing import Any, assert_never

from bpy.props import IntProperty

from ....core.scenario.rules.stats import UNIT_STATS, Stat
from .live_property import amount, length, seconds, setting

LEAST_POSITIVE = 0.001  # a field shows three decimals


def tooltip(stat: Stat) -> str:
    return stat.description + (". At 0 it follows from each unit's size" if stat.from_size else "")


def stat_property(stat: Stat, **more: Any) -> Any:
    """Return the property that stores a stat. Where the value can be left to the game, 0 stands for that."""
    if stat.from_size or stat.default is None:
        default, lowest = 0.0, 0.0
    else:
        default, lowest = stat.default, stat.lowest and max(stat.lowest, LEAST_POSITIVE)
    label, description = stat.label, tooltip(stat)
    if math.isfinite(stat.highest):
        more["max"] = int(stat.highest) if stat.quantity == "count" else stat.highest
    match stat.quantity:
        case "length" | "velocity" | "acceleration":
            return length(label, description, stat.quantity.upper(), default=default, min=lowest, **more)
        case "angle" | "turn_rate":
            return length(label, description, "ROTATION", default=default, min=lowest, step=100, **more)
        case "seconds":
            return seconds(label, description, default, min=lowest, **more)
        case "amount":
            return amount(label, description, default, stat.soft_max, min=lowest, **more)
        case "count":
            limits = {"default": int(default), "min": int(lowest), "max": 10**6}
            return setting(IntProperty, label, description, **limits | more)
        case "share":
            slider = {"min": lowest, "max": 1, "precision": 2, "subtype": "FACTOR"}
            return amount(label, description, default, 1, **slider | more)
        case unhandled:
            assert_never(unhandled)


class StatSettings:
    """The mix-in that gives the unit type a property for each stat, under the stat's name."""

    __annotations__ = {name: stat_property(stat) for name, stat in UNIT_STATS.items()}
