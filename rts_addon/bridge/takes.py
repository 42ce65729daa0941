"""Takes: timed orders, stored in the scene.

A take holds only commands. An edit made during play stays in the scene, and a take replays against the scene
as it is now. Orders point at objects, so they follow a rename.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.combat.spec import STANCES
from ..core.names import CHUNK_ID
from ..core.orders import Command, Move, Patrol, Research, Resume, Stance, Stop, Target, Use
from ..core.problem import Problem
from ..core.rules import Rules
from ..core.scenario import Scenario

FILE_FORMAT = 1  # of everything that the add-on stores in a .blend
_CHUNK = CHUNK_ID.format("")


def current_take(scene: Any) -> Any:
    takes, index = scene.rts.takes, scene.rts.take_index
    return takes[index] if 0 <= index < len(takes) else None


def new_take(scene: Any, name: str = "Take") -> Any:
    takes = scene.rts.takes
    names = (f"{name} {number}" for number in range(1, len(takes) + 2))
    unused = next(candidate for candidate in names if candidate not in takes)
    take = takes.add()
    take.name = unused
    scene.rts.take_index = len(takes) - 1
    scene.rts.file_format = max(scene.rts.file_format, FILE_FORMAT)
    return take


def write_order(take: Any, command: Command, object_of: dict[str, Any]) -> None:
    """Append it, less any unit that is gone."""
    aim = command.target if isinstance(command, Target) else command.on if isinstance(command, Use) else None
    on_chunk = isinstance(command, Target) and aim not in object_of and command.target.startswith(_CHUNK)
    if aim is not None and aim not in object_of and not on_chunk:
        return
    order = take.orders.add()
    order.time, order.kind = command.time, "CHUNK" if on_chunk else command.KEY.upper()
    order.queue = getattr(command, "queue", False)
    for name in getattr(command, "units", ()):
        if name in object_of:
            entry = order.units.add()
            entry.name, entry.obj = name, object_of[name]
    if aim is not None:
        order.target.name, order.target.obj = aim, object_of.get(aim)
    if isinstance(command, Move):
        order.point, order.formation, order.attack = command.move, command.formation, command.attack
        order.speed, order.width = command.speed or 0, command.width or 0
        order.use_facing, order.facing = command.facing is not None, command.facing or 0
    elif isinstance(command, Patrol):
        order.formation = command.formation
        for point in command.patrol:
            order.points.add().point = point
    elif isinstance(command, Stance):
        order.subject = command.stance
    elif isinstance(command, Use):
        order.subject = command.ability
        if command.at:
            order.points.add().point = command.at
    elif isinstance(command, Research):
        order.subject, order.team, order.cancel = command.research, command.team, command.cancel


def as_stored(command: Command) -> Command:
    """A take stores single floats. Playing the same ones now makes its replay the same, bit for bit."""
    keys = [key for key in ("move", "facing", "width", "speed", "patrol", "at") if hasattr(command, key)]
    return replace(command, **{key: _single(getattr(command, key)) for key in keys})


def read_orders(take: Any, scenario: Scenario, id_by_uid: dict[int, str]) -> tuple[Command, ...]:
    """The orders that still make sense. The panel lists missing objects, and `refusals` the rest."""
    return tuple(entry for entry in _read(take, scenario, id_by_uid) if not isinstance(entry, Problem))


def refusals(take: Any, scenario: Scenario, id_by_uid: dict[int, str]) -> list[str]:
    """What the take names and the scene no longer has: abilities, topics, teams and formations."""
    problems = (entry for entry in _read(take, scenario, id_by_uid) if isinstance(entry, Problem))
    return list(dict.fromkeys(f"{take.name}: {problem.fault}. {problem.remedy}" for problem in problems))


def _read(take: Any, scenario: Scenario, id_by_uid: dict[int, str]) -> Iterator[Command | Problem]:
    units = {unit.id for unit in scenario.units}
    targets = units | {factory.id for factory in scenario.factories}
    names, formations = scenario.names(), Rules().learn(scenario).formations

    def ids(entries: Iterable[Any], among: set[str]) -> tuple[str, ...]:
        found = (id_by_uid.get(entry.obj.session_uid, "") for entry in entries if entry.obj)
        return tuple(name for name in found if name in among)

    for order in take.orders:
        command = _command(order, ids(order.units, units), next(iter(ids([order.target], targets)), None))
        if isinstance(command, Move | Patrol) and command.formation not in formations:
            yield Problem("", f"there is no formation {command.formation!r}", "They stand in a square")
            command = replace(command, formation="square")
        try:
            if command:
                names.admit(command, "")
                yield command
        except Problem as problem:
            yield Problem("", problem.fault, "That order is skipped")


def _command(order: Any, units: tuple[str, ...], target: str | None) -> Command | None:
    kind, time, queue = order.kind, order.time, order.queue
    points = tuple(entry.point[:] for entry in order.points)
    if kind == "RESEARCH":
        return Research(order.subject, order.team, time, order.cancel)
    if not units:
        return None
    if kind == "MOVE":
        facing = order.facing if order.use_facing else None
        speed, width = (max(value, 1e-4) if value else None for value in (order.speed, order.width))
        return Move(units, order.point[:], time, queue, speed, order.formation, facing, width, order.attack)
    if kind == "PATROL" and points:
        return Patrol(units, points, time, queue, order.formation)
    if kind == "STOP":
        return Stop(units, time=time)
    if kind == "RESUME":
        return Resume(units, time=time, queue=queue)
    if kind == "STANCE" and order.subject in STANCES:
        return Stance(units, order.subject, time)
    if kind == "ABILITY" and (target or not order.target.name):
        return Use(units, order.subject, points[0] if points else None, target, time)
    if kind == "CHUNK":
        return Target(units, order.target.name, time, queue)
    return Target(units, target, time, queue) if kind == "TARGET" and target else None


def _single(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_single, value))
    return None if value is None else float(np.float32(value))
