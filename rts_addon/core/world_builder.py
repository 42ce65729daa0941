"""`build_world`, which makes a `World` from Python objects, for tests and scripts."""

from collections.abc import Iterable, Mapping
from typing import Any

from .base.file_io import AnyPath
from .base.problem import Problem
from .base.schema import encode
from .navigation.geometry.level import Obstacle
from .scenario.buildings import Building
from .scenario.entities import Factory, SpawnPoint, Store, Unit, UnitType
from .scenario.orders import Order
from .scenario.rules.extensions import OwnConditions, OwnEffects, OwnSteering
from .scenario.rules.job_types import JobType
from .scenario.scenario import FORMAT, parse_scenario
from .world import System, World

_LISTS = {
    Unit: "units",
    Factory: "factories",
    Store: "stores",
    Building: "buildings",
    Obstacle: "obstacles",
    SpawnPoint: "spawn_points",
}


def build_world(
    *pieces: Unit | Factory | Store | Building | Obstacle | SpawnPoint,
    size: float = 100.0,
    orders: Iterable[Order] = (),
    unit_types: Mapping[str, UnitType] | None = None,
    job_types: Mapping[str, JobType] | None = None,
    presets: AnyPath | None = None,
    systems: Iterable[System] = (),
    effects: OwnEffects | None = None,
    conditions: OwnConditions | None = None,
    steering_models: OwnSteering | None = None,
    **keys: Any,
) -> World:
    """Return a world with these entities, on flat ground that is `size` wide and centred on the origin.

    `keys` are any other keys of a scenario, in their JSON form.
    """
    data: dict[str, Any] = {name: [] for name in _LISTS.values()}
    for piece in pieces:
        if type(piece) not in _LISTS:
            remedy = (
                "Give each Unit, Factory, Store, Building and Obstacle by itself, and the rest by keyword"
            )
            raise Problem("build_world", f"a {type(piece).__name__} is no piece", remedy)
        data[_LISTS[type(piece)]].append(piece)
    data |= {
        "format": FORMAT,
        "terrain": {"bounds": [[-size / 2] * 2, [size / 2] * 2]},
        "orders": list(orders) if isinstance(orders, Iterable) else orders,
    }
    for key, table in (("unit_types", unit_types or {}), ("job_types", job_types or {})):
        data[key] = dict(table) if isinstance(table, Mapping) else table  # the reader names what is wrong
    scenario = parse_scenario(
        encode(data | keys),
        presets=presets,
        effects=effects,
        conditions=conditions,
        steering_models=steering_models,
    )
    return World(scenario, systems)
