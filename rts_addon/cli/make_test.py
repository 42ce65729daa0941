"""`rts make-test`: a pytest file that asserts how a scenario ends.

Another numpy may round differently, and in a fight the least difference grows. So the scenario is also played
with its units nudged by a hair, and only what comes out alike each time is asserted exactly.
"""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core import Problem, World
from ..core.base.clock import to_ticks
from ..core.base.events import Events, Kind
from ..core.base.file_io import whole_file
from ..core.scenario.scenario import Scenario
from .progress import progress

NUDGES = (0, 1e-9, 1e-6, 1e-3)  # of a radius
UNITS_NAMED = 12
MILESTONES: tuple[Kind, ...] = ("spawn", "death", "emptied", "built", "repaired", "researched")

_HEAD = '''"""How the scenario ends. Written by `rts make-test`: keep the lines that matter to you."""

import math
from pathlib import Path

from rts_addon.core import World, load_scenario

SCENARIO = Path(__file__).parent / {path!r}


def test_{name}():
    world = World(load_scenario(SCENARIO))
    events = world.run({seconds!r})

'''


def make_test(scenario: Scenario, source: str, target: str | None, overwrite: bool) -> Path:
    """Write the test for the scenario that was read from `source`, and return its path."""
    name = re.sub(r"\W+", "_", Path(source).stem, flags=re.ASCII).strip("_").lower() or "scenario"
    path = Path(target) if target else Path(source).with_name(f"test_{name}.py")
    if path.exists() and not overwrite:
        raise Problem(str(path), "exists already", "Name another file with --out, or add --force")
    with whole_file(path) as file:
        lines = list(_assertions(_nudged_plays(scenario)))
        text = _HEAD.format(
            path=_path_from(path.resolve().parent, Path(source).resolve()),
            name=name,
            seconds=scenario.duration,
        )
        text += "".join(f"    assert {line}\n" for line in lines)
        file.write((text if "math." in text else text.replace("import math\n", "")).encode())
    return path


def _path_from(folder: Path, file: Path) -> str:
    """Relative, so that the two can be moved together. No relative path leads to another drive on Windows."""
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:
        return file.as_posix()


def _nudged_plays(scenario: Scenario) -> list[tuple[World, Events]]:
    plays, ticks = [], to_ticks(scenario.duration)
    with progress("ticks", ticks * len(NUDGES)) as show:
        for number, nudge in enumerate(NUDGES):
            world, events = World(replace(scenario, jitter=scenario.jitter + nudge)), Events()
            for _ in range(ticks):
                world.step()
                events += [event for event in world.events if event.kind in (*MILESTONES, "problem")]
                show(number * ticks + world.tick)
            plays.append((world, events))
    return plays


def _assertions(plays: list[tuple[World, Events]]) -> Iterator[str]:
    worlds = [world for world, _ in plays]
    if worlds[0].winner is not None and len({world.winner for world in worlds}) == 1:
        yield f"world.winner == {worlds[0].winner!r}"
    for team in worlds[0].alive:
        yield _range_assertion(f"world.alive[{team!r}]", [world.alive.get(team, 0) for world in worlds])
    for team in worlds[0].stock:
        for resource in sorted({name for world in worlds for name in world.stock.get(team, ())}):
            amounts = [world.stock.get(team, {}).get(resource, 0) for world in worlds]
            yield _range_assertion(f"world.stock[{team!r}].get({resource!r}, 0)", amounts)
    for kind in MILESTONES:
        field = "detail" if kind == "researched" else "subject"
        always = set.intersection(
            *({getattr(event, field) for event in events.of(kind)} for _, events in plays)
        )
        if names := sorted(name for name in always if not name.startswith("chunk:"))[:UNITS_NAMED]:
            yield f"{{event.{field} for event in events.of({kind!r})}} >= {{{', '.join(map(repr, names))}}}"
    yield _range_assertion("len(events.of('problem'))", [len(events.of("problem")) for _, events in plays])
    yield from list(_position_assertions(worlds))[:UNITS_NAMED]


def _range_assertion(expression: str, values: list[int]) -> str:
    """Assert the value that all plays gave, or else their range, widened by its own width at each end."""
    low, high = min(values), max(values)
    return (
        f"{expression} == {low}"
        if low == high
        else f"{max(2 * low - high, 0)} <= {expression} <= {2 * high - low}"
    )


def _position_assertions(worlds: list[World]) -> Iterator[str]:
    """Assert the final place of each unit that survives and ends in about the same place in every play."""
    units = worlds[0].units
    for name in worlds[0].ids:
        row = units.row[name]
        ends = [world.unit(name) for world in worlds if name in world.units.row]
        if len(ends) == len(worlds) and all(
            end.health and math.dist(end.position[:2], units.position[row]) < units.radius[row] / 2
            for end in ends
        ):
            decimals = 3 - math.floor(math.log10(units.radius[row]))  # a thousandth of a radius, or finer
            x, y, near = (round(float(n), decimals) for n in (*units.position[row], 3 * units.radius[row]))
            yield f"math.dist(world.unit({name!r}).position[:2], ({x}, {y})) < {near}"
            if worlds[0].ground.has_floors and np.ptp([end.position[2] for end in ends]) < near / 3:
                z = round(units.z.item(row), decimals)
                yield f"abs(world.unit({name!r}).position[2] - {z}) < {near}"
