"""Takes: timed orders, stored in the scene.

A take holds only commands. An edit made during play stays in the scene, and a take replays against the scene
as it is now. Orders point at objects, so they follow a rename.
"""

from collections.abc import Iterable
from typing import Any

from ..core.orders import Command, Move, Stop, Target
from ..core.scenario import Scenario

FILE_FORMAT = 1  # of everything that the add-on stores in a .blend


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
    if isinstance(command, Target) and command.target not in object_of:
        return
    order = take.orders.add()
    order.time, order.kind = command.time, command.KEY.upper()
    for name in getattr(command, "units", ()):
        if name in object_of:
            entry = order.units.add()
            entry.name, entry.obj = name, object_of[name]
    if isinstance(command, Move):
        order.point, order.queue, order.formation = command.move, command.queue, command.formation
        order.speed, order.width = command.speed or 0, command.width or 0
        order.use_facing, order.facing = command.facing is not None, command.facing or 0
    elif isinstance(command, Target):
        order.target.name, order.target.obj, order.queue = (
            command.target,
            object_of[command.target],
            command.queue,
        )


def read_orders(take: Any, scenario: Scenario, id_by_uid: dict[int, str]) -> tuple[Command, ...]:
    """The orders that still make sense. The panel lists the others as problems."""
    units = {unit.id for unit in scenario.units}
    targets = units | {factory.id for factory in scenario.factories}

    def ids(entries: Iterable[Any], among: set[str]) -> tuple[str, ...]:
        names = (id_by_uid.get(entry.obj.session_uid, "") for entry in entries if entry.obj)
        return tuple(name for name in names if name in among)

    commands: list[Command] = []
    for order in take.orders:
        if not (named := ids(order.units, units)):
            continue
        if order.kind == "MOVE":
            facing = order.facing if order.use_facing else None
            speed, width = (max(value, 1e-4) if value else None for value in (order.speed, order.width))
            commands.append(
                Move(named, order.point[:], order.time, order.queue, speed, order.formation, facing, width)
            )
        elif order.kind == "STOP":
            commands.append(Stop(named, time=order.time))
        elif target := ids([order.target], targets):
            commands.append(Target(named, target[0], order.time, order.queue))
    return tuple(commands)
