"""Gives the selection its orders, and acknowledges each with a marker."""

import bpy
import numpy as np

from ...core.base.problem import Problem
from ...core.base.schema import Place
from ...core.building_reports import BuildingReport
from ...core.scenario.orders import Command, Move, Patrol, Rally, Target, Use
from .game_session import GameSession
from .order_markers import markers_of


def formation() -> str:
    """Return the formation of the next move."""
    return bpy.context.window_manager.rts.formation


def give(running: GameSession, order: Command) -> None:
    markers = list(markers_of(running.preview.world, order))
    running.preview.give(order)
    running.markers += markers


def move(running: GameSession, point: Place, queue: bool = False, attack: bool = False) -> None:
    give(
        running, Move(running.preview.selected_ids, point, queue=queue, formation=formation(), attack=attack)
    )


def patrol(running: GameSession, point: Place, queue: bool = False) -> None:
    give(running, Patrol(running.preview.selected_ids, (point,), queue=queue, formation=formation()))
    running.patrol_points.append(point)


def target(running: GameSession, name: str, queue: bool = False) -> None:
    """Give the order that a right click on that Job Factory or unit means."""
    give(running, Target(running.preview.selected_ids, name, queue=queue))


def rally(running: GameSession, building: BuildingReport, target: str | Place | None) -> None:
    """Set where a building's new units go. With the building itself as the target, they stay at its door."""
    if not running.preview.world.train_options(building.id):
        running.preview.notify(f"{building.id} trains no units, and so has no rally point")
    elif target == building.id:
        give(running, Rally(building.id))
    elif isinstance(target, str):
        give(running, Rally(building.id, on=target))
    elif target:
        give(running, Rally(building.id, at=target))


def use(running: GameSession, name: str, at: Place | None = None, on: str | None = None) -> bool:
    """Use an ability. Returns False, with a notice that says why, if none of the selection can."""
    preview, world = running.preview, running.preview.world
    row = None if on is None else world.units.row[on]
    if refusal := world.ability_refusal(np.flatnonzero(preview.selected), name, row):
        preview.notify(refusal)
        return False
    try:
        give(running, Use(preview.selected_ids, name, at, on))
    except Problem as problem:  # its target kind was edited in this very pause
        preview.notify(problem.fault)
        return False
    return True
