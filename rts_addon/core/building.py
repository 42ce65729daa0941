"""A world from typed pieces, for a test."""

from collections.abc import Iterable, Mapping
from typing import Any

from .jobs.types import JobType
from .navigation.ground import Obstacle
from .orders import Order
from .pieces import Factory, Store, Unit, UnitType
from .problem import Problem
from .scenario import FORMAT, parse_scenario
from .schema import encode
from .world import World

_LISTS = {Unit: "units", Factory: "factories", Store: "stores", Obstacle: "obstacles"}


def build_world(
    *pieces: Unit | Factory | Store | Obstacle,
    size: float = 100.0,
    orders: Iterable[Order] = (),
    unit_types: Mapping[str, UnitType] | None = None,
    job_types: Mapping[str, JobType] | None = None,
    **keys: Any,
) -> World:
    """On flat ground of this width about the origin. `keys` are other keys of a scenario, as in its JSON."""
    data: dict[str, Any] = {name: [] for name in _LISTS.values()}
    for piece in pieces:
        if type(piece) not in _LISTS:
            raise Problem("build_world", f"{piece!r} is no piece", "Give a Unit, Factory, Store or Obstacle")
        data[_LISTS[type(piece)]].append(piece)
    data |= {
        "format": FORMAT,
        "terrain": {"bounds": [[-size / 2] * 2, [size / 2] * 2]},
        "orders": list(orders),
    }
    data |= {"unit_types": dict(unit_types or {}), "job_types": dict(job_types or {})}
    return World(parse_scenario(encode(data | keys)))
