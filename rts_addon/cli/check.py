"""`rts check`: validates scenarios and presets, and warns of what in them will not work."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..core import Problem, World, parse_scenario
from ..core.base.clock import to_ticks
from ..core.base.file_io import json_files, read_json
from ..core.base.known_names import label_of
from ..core.scenario.orders import Edit, Spawn, Target
from ..core.scenario.presets import KINDS, presets_beside, read_preset
from ..core.scenario.rules.job_tasks import unplannable
from ..core.scenario.rules.job_types import YIELDS
from ..core.scenario.scenario import MOST_UNITS, Scenario
from ..core.systems.triggers.names import trigger_problems
from .building_check import building_warnings, future_store_teams

LISTED = 5  # names in one warning


def files_in(arguments: list[str]) -> Iterator[str]:
    """The files that these name. Wildcards are expanded here, since the shells of Windows pass them on."""
    for argument in arguments:
        is_pattern = ("*" in argument or "?" in argument) and not os.path.lexists(argument)
        paths = sorted(glob.glob(argument.replace("[", "[[]"), recursive=True)) if is_pattern else [argument]  # noqa: PTH207 - it may be absolute
        if not paths:
            raise Problem(argument, "matches no file")
        for path in paths:
            if not Path(path).is_dir():
                yield path
            elif inside := json_files(Path(path), "**/"):
                yield from map(str, inside)
            else:
                raise Problem(path, "is a folder with no .json file in it")


def check(path: str) -> list[str]:
    """Return a line that says what the file is, and then any warnings. An invalid file raises a Problem."""
    data = read_json(path)
    for kind, (key, _) in KINDS.items():
        like_one = isinstance(data, dict) and not {"terrain", "units"} & data.keys()
        if like_one and (key in data or Path(path).resolve().parent.name == kind):
            doubt = getattr(read_preset(path, kind), "doubt", "")
            warnings = [f"warning: it {doubt}"] if doubt else []
            return [f"a valid {key.replace('_', ' ')} preset", *warnings]
    scenario = parse_scenario(data, presets=presets_beside(path))
    keys = ("units", "factories", "stores", *["buildings"] * bool(scenario.buildings), "orders")
    counts = ", ".join(f"{key} {len(getattr(scenario, key))}" for key in keys)
    return [f"a valid scenario ({counts})", *(f"warning: {warning}" for warning in _warnings(scenario))]


def _warnings(scenario: Scenario) -> Iterator[str]:
    world = World(scenario)
    units, job_types = world.units, world.rules.job_types
    for job in dict.fromkeys([*scenario.job_types, *(factory.job for factory in scenario.factories)]):
        if problem := unplannable(job, job_types):
            yield str(problem)
        if doubt := job_types[job].doubt:
            yield f"{label_of(job, job_types[job])} {doubt}"
    yield from (f"trigger {problem}".rstrip(".") for problem in trigger_problems(scenario))
    strays = world.start_problems
    for fault in dict.fromkeys(fault for _, fault in strays):
        yield f"{_abbreviated([name for name, own in strays if own == fault])}: {fault}"
    blocked = world.on_blocked_ground()
    blocked[units.rows(name for name, _ in strays)] = False
    if names := [units.ids[row] for row in blocked.nonzero()[0]]:
        yield f"these start on blocked ground, and will be pushed out: {_abbreviated(names)}"
    yield from _spawn_warnings(scenario, world)
    yield from building_warnings(scenario, world)
    late = [
        f"orders[{n}]"
        for n, order in enumerate(scenario.orders)
        if to_ticks(order.time) >= to_ticks(scenario.duration)
    ]
    if late:
        yield f"these come after the duration, and are never given: {_abbreviated(late)}"
    storing = {store.team for store in world.sites.stores.values()} | {
        units.team_of(row) for row in units.caravan.nonzero()[0].tolist()
    }
    storing |= {
        store.team for order in scenario.orders if isinstance(order, Edit) for store in order.edit.stores
    }
    storing |= future_store_teams(scenario, world)
    working = {
        units.team_of(units.row[name])
        for order in scenario.orders
        if isinstance(order, Target) and (site := world.sites.factories.get(order.target))
        if site.kind.result in YIELDS
        for name in order.units
        if name in units.row
    }
    for team in sorted(working - storing):
        yield f"team {team} is sent to work, and has no store to deliver to"


def _spawn_warnings(scenario: Scenario, world: World) -> Iterator[str]:
    spawns = {f"orders[{n}]": order for n, order in enumerate(scenario.orders) if isinstance(order, Spawn)}
    counts = {key: order.count for key, order in spawns.items()}
    counts |= {point.id: point.count for point in scenario.spawn_points}
    if names := [name for name, count in counts.items() if count > MOST_UNITS]:
        yield f"these pass the limit of {MOST_UNITS:,} units, and are refused: {_abbreviated(names)}"
    places = {key: order.at for key, order in spawns.items() if order.at and not order.spawn_point}
    places |= {point.id: point.position for point in scenario.spawn_points}
    if names := [name for name, place in places.items() if not world.is_walkable(np.array(place))[0]]:
        yield f"these spawn on blocked ground, so their units appear beside it: {_abbreviated(names)}"
    named = dict.fromkeys(
        [*(team for alliance in scenario.alliances for team in alliance), *scenario.neutral]
    )
    teams = scenario.names().teams
    if names := [team for team in named if team not in teams]:
        yield f"these teams are allied or neutral, and have nothing in the scenario: {_abbreviated(names)}"


def _abbreviated(names: list[str]) -> str:
    return ", ".join(names[:LISTED]) + (f" and {len(names) - LISTED} more" if len(names) > LISTED else "")
